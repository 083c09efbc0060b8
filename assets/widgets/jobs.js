// Asks Dash again for a job that is not done (see dashboard/ui/following.py).

import { read, set } from "../common/dash.js";
import { post } from "../common/requests.js";
import { state } from "../common/store.js";
import { Timer } from "../common/timing.js";

/** @type {Record<string, {timer: Timer, since?: number}>} */
const polls = {};

/** A job that has just begun may well be short, so the pauses grow with its age.
 * @param {{done: boolean} | undefined} shown @param {string} id */
export function pollAgain(shown, id) {
  polls[id] ??= { timer: new Timer() };
  const poll = polls[id];
  if (!shown || shown.done) {
    poll.since = undefined;
    return poll.timer.stop();
  }
  poll.since ??= Date.now();
  poll.timer.start(Math.min(300, (Date.now() - poll.since) / 4), () => set(id, { data: Date.now() }));
}

// Otherwise the next study would share the worker with this one's jobs.
addEventListener("pagehide", () => state.view.study && post("leave", { page: read("page") }, { keepalive: true }));
