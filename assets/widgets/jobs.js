// Asks Dash again for a job that is not done (see dashboard/ui/following.py).

import { set } from "../common/dash.js";
import { Timer } from "../common/timing.js";

/** @type {Record<string, Timer>} */
const polls = {};

export function pollAgain(shown, id) {
  polls[id] ??= new Timer();
  if (shown && !shown.done) polls[id].start(300, () => set(id, { data: Date.now() }));
  else polls[id].stop();
}
