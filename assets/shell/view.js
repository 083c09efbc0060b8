// The page's settings, mirrored to the address bar and saved with the study.

import { inputValues } from "../common/dash.js";
import { LatestWins, post } from "../common/requests.js";
import { noteSaving, same, state, update } from "../common/store.js";
import { Timer } from "../common/timing.js";
import { addressOf } from "./address.js";

// Browsers refuse to send more than 64 KiB from a page that is closing.
const MOST_KEPT_ALIVE = 16000;
const RETRY_MS = 3000;
const HANDED_OVER = "eigenscope-address";
const saves = new LatestWins(Infinity);
const unsaved = new Timer();

/** Saving also marks the study as the last one used.
 * @param {View} initial */
export function startView(initial) {
  if (!state.view.study) updateView({ study: initial.study, ...initial });
}

/** @param {View} changes */
export function updateView(changes) {
  const view = { ...state.view, ...changes };
  if (same(view, state.view)) return;
  update({ view });
  noteSaving("view", { busy: true });
  unsaved.start(200, save);
}

export const remember = () => updateView(inputValues());

const postView = () => post("view", state.view, { keepalive: JSON.stringify(state.view).length < MOST_KEPT_ALIVE });

function save() {
  history.replaceState(null, "", addressOf(state.view));
  saves.run(async (turn) => {
    const { error } = await postView();
    noteSaving("view", { busy: turn.overtaken || unsaved.running, error });
    if (error && !unsaved.running) unsaved.start(RETRY_MS, save);
  });
}

// Browsers ration changes of address, so it lags the settings, and a refresh asks for the old one.
// The page that leaves hands its true address to the next, before Dash asks for the layout.
addEventListener("pagehide", () => {
  if (unsaved.running) postView();
  if (state.view.study) sessionStorage.setItem(HANDED_OVER, addressOf(state.view));
});
const leftAt = sessionStorage.getItem(HANDED_OVER);
sessionStorage.removeItem(HANDED_OVER);
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (leftAt && arrival.type === "reload") history.replaceState(null, "", leftAt);
