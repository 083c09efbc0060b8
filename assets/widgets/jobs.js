// Asks Dash again for a job that is not done (see dashboard/ui/following.py).

import { read, set } from "../common/dash.js";
import { post } from "../common/requests.js";
import { state } from "../common/store.js";
import { Timer } from "../common/timing.js";

/** @type {Record<string, Timer>} */
const polls = {};

/** @param {{done: boolean} | undefined} shown @param {string} id */
export function pollAgain(shown, id) {
  polls[id] ??= new Timer();
  if (shown && !shown.done) polls[id].start(300, () => set(id, { data: Date.now() }));
  else polls[id].stop();
}

// Otherwise the next study would share the worker with this one's jobs.
addEventListener("pagehide", () => state.view.study && post("leave", { page: read("page") }, { keepalive: true }));
