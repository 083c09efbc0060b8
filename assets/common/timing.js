// Waiting.

export const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits for what Dash announces by no event, and resolves to it.
 * @template T
 * @param {() => T} find */
export async function until(find) {
  while (!find()) await pause(50);
  return /** @type {NonNullable<T>} */ (find());
}

/** Holds one delayed action: starting another drops the one before. */
export class Timer {
  running = false;
  #id = 0;

  /** @param {number} ms @param {() => unknown} action */
  start(ms, action) {
    this.stop();
    this.running = true;
    this.#id = setTimeout(() => {
      this.running = false;
      action();
    }, ms);
  }

  stop() {
    clearTimeout(this.#id);
    this.running = false;
  }
}
