// Every request to the server, and the two ways to keep answers from crossing: the latest wins, or all go in order.

export const NOT_ANSWERING = "Eigenscope is not answering. Start it again, then reload this page.";
const DROPPED = Symbol("dropped");

/** Resolves to the server's answer, or to {error} with a sentence for the user.
 * @type {(url: string, body: unknown, options?: RequestInit) => Promise<Answer>} */
export async function post(url, body, options = {}) {
  try {
    const headers = { "Content-Type": "application/json" };
    const answer = await fetch(url, { method: "POST", headers, body: JSON.stringify(body), ...options });
    return answer.ok ? await answer.json() : { error: `The server failed (${answer.status}). Try reloading.` };
  } catch {
    return { error: NOT_ANSWERING };
  }
}

/** Runs tasks one at a time, in the order given. One that throws does not hold up the rest. */
export class InOrder {
  /** The tasks that wait or run. */
  pending = 0;
  /** @type {Promise<any>} */
  #last = Promise.resolve();

  /** @template T @param {() => T | Promise<T>} task @returns {Promise<T>} */
  run(task) {
    this.pending++;
    const result = this.#last.then(task).finally(() => this.pending--);
    this.#last = result.catch((error) => ({ error }));
    return result;
  }

  /** Resolves once no task is left, to the result of the last one that it waited for. */
  async idle() {
    let result;
    while (this.pending) result = await this.#last;
    return result;
  }
}

/** A task's right to ask the server, which ends when a newer task overtakes it. */
export class Turn {
  overtaken = false;
  started = performance.now();
  control = new AbortController();

  /** Asks until the server is no longer busy; the server paces this by holding each request for a while.
   * If the answer is no longer wanted, the task ends here.
   * @param {string} url @param {unknown} body @param {(progress: Answer) => unknown} [onBusy] */
  async ask(url, body, onBusy) {
    const { signal } = this.control;
    while (!this.overtaken) {
      const answer = await post(url, body, { signal });
      if (signal.aborted) break;
      if (answer.busy === undefined) return answer;
      onBusy?.(answer);
    }
    throw DROPPED;
  }
}

/** Runs one task at a time. Those given meanwhile shrink to the newest. */
export class LatestWins {
  #queue = new InOrder();
  #patience;
  /** @type {Turn | null} */
  #newest = null;

  /** An overtaken request still gets its answer if it takes under `patience` ms in all. */
  constructor(patience = 0) {
    this.#patience = patience;
  }

  /** @param {(turn: Turn) => unknown} task */
  run(task) {
    this.cancel();
    const turn = new Turn();
    this.#newest = turn;
    return this.#queue.run(async () => {
      turn.started = performance.now();
      try {
        if (!turn.overtaken) await task(turn);
      } catch (error) {
        if (error !== DROPPED) throw error;
      }
    });
  }

  /** Overtakes the newest task, with none to follow. */
  cancel() {
    const turn = this.#newest;
    if (!turn) return;
    turn.overtaken = true;
    const left = turn.started + this.#patience - performance.now();
    if (left <= 0) turn.control.abort();
    else if (left < Infinity) setTimeout(() => turn.control.abort(), left);
  }
}
