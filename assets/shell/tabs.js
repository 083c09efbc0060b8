// The tabs, and the state that they share (see dashboard/web/layout.py).

import { actions } from "../common/actions.js";
import { followRevision, read, set, triggeredBy } from "../common/dash.js";
import { all, byId } from "../common/dom.js";
import { post } from "../common/requests.js";
import { noteSaving, same, state, toast, watch } from "../common/store.js";
import { Timer } from "../common/timing.js";
import { editsSettled } from "../edits/queue.js";
import { addressOf } from "./address.js";
import { startView, updateView } from "./view.js";

/** @type {Record<string, string | true>} */
const passed = {};
const catchingUp = new Timer();

actions.showTab = (button) => set("tab", { data: button.dataset.tab });
actions.clear = (button) => set(button.dataset.store, { data: null });

/** @param {string} tab */
function showPane(tab) {
  for (const button of all("#header [role=tab]")) {
    button.ariaSelected = String(button.dataset.tab === tab);
    byId(`${button.dataset.tab}-tab`).classList.toggle("shown", button.dataset.tab === tab);
  }
}

// Answers come from the study as it is stored, so a page must follow other windows' edits.
function catchUp() {
  catchingUp.start(400, async () => {
    if (!state.view.study) return;
    const { revision, error } = await post("revision", { study: state.view.study });
    noteSaving("study", { error });
    if (error) toast(error, "error");
    // An edit's own answer says how to follow it, as by a new name.
    await editsSettled();
    followRevision(revision);
  });
}
addEventListener("focus", catchUp);
watch("painted", catchUp);

/** @param {{study: string, tab?: string}} place */
export const goTo = ({ study, tab }) => location.assign(addressOf({ study, tab }));

/** @param {{text: string, kind: string}} message */
const showToast = ({ text, kind }) => toast(text, kind);

export { showToast as toast };

/** @param {string | null} study */
export function chooseStudy(study) {
  if (!study || study === state.view.study) return;
  // Leaving would cut an edit short, or hide that it failed.
  editsSettled().then((saved) => {
    if (!saved) set("study", { value: state.view.study });
    else if (read("study", "value") === study) goTo({ study, tab: state.view.tab });
  });
}

/** @param {string | null} label @param {string[] | null} subset @param {string | null} panel
 * @param {number} revision @param {string} metric @param {Scope} scope */
export function scope(label, subset, panel, revision, metric, scope) {
  const next = { ...scope, label: label ?? null, subset: subset ?? null, panel: panel ?? null, metric };
  next.revision = Math.max(revision, scope.revision);
  return same(next, scope) ? dash_clientside.no_update : next;
}

/** @param {string | null} shown @param {string | null} label @param {Choice[]} options */
export function syncLabel(shown, label, options) {
  // "No labels" is "". No value at all means that the dropdown dropped one, not that it was chosen.
  if (typeof shown === "string" && triggeredBy("label")) {
    // Not an output: Dash would see a cycle, and wait until no other callback is running.
    set("label-column", { data: shown || null });
    return dash_clientside.no_update;
  }
  const wanted = options.some(({ value }) => value === label) ? label : "";
  return wanted === shown ? dash_clientside.no_update : wanted;
}

/** @param {string} tab @param {Scope} scope @param {number} kappa @param {object | null} selection @param {View} view */
export function passOn(tab, scope, kappa, selection, view) {
  startView(view);
  const { label, subset, panel, metric } = scope;
  updateView({ tab, label: label ?? "", subset, panel, metric, kappa });
  showPane(tab);
  catchUp();
  for (const [name, value] of Object.entries({ scope, kappa, selection })) {
    const id = `${tab}-${name}`;
    const text = JSON.stringify(value ?? null);
    if (text !== (passed[id] ?? JSON.stringify(read(id) ?? null))) set(id, { data: value });
    passed[id] = text;
  }
  if (!passed[tab]) set(`${tab}-mount`, { data: state.view });
  passed[tab] = true;
}

// Coming back through the browser's history must not show the study that was chosen on leaving.
addEventListener("pageshow", (event) => event.persisted && location.reload());
