// The buttons and controls that edit the study.

import { actions } from "../common/actions.js";
import { inputValues, read, triggeredBy } from "../common/dash.js";
import { byId, within } from "../common/dom.js";
import { state } from "../common/store.js";
import { pause } from "../common/timing.js";
import { editsSettled, sendEdit, shownProps, showStored, undoEdit } from "./queue.js";

export { followEdit as saved } from "./queue.js";

// A text box tells Dash only after a pause, so it is asked itself.
/** @param {string} source */
function current(source) {
  const [id, prop] = source.split(".");
  return byId(id) instanceof HTMLInputElement ? byId(id).value : (read(id, prop) ?? null);
}

actions.edit = (button) => {
  const { name, details, reads } = JSON.parse(button.dataset.edit);
  for (const [detail, source] of Object.entries(reads)) details[detail] = current(source);
  sendEdit(name, details);
};
actions.undoEdit = (button) => undoEdit(button.dataset.topic);

/** @param {Mirror} stored */
export function mirror(stored) {
  const [store, ...controls] = Object.keys(inputValues());
  for (const id of controls) {
    const value = read(id, "value");
    shownProps[id] ??= triggeredBy(id) ? stored.props[id] : { value };
    // A dropdown has no value for a moment while its options change.
    if (value === shownProps[id].value || value === null || value === undefined) continue;
    shownProps[id] = { ...shownProps[id], value };
    sendEdit(stored.name, { control: id, value });
  }
  showStored({ [store]: stored });
}

/** @type {PageElement | null} */
let released = null;

/** @param {MouseEvent} event */
async function holdClick(event) {
  // A double click's second half would repeat the edit, or hit the button that took its place.
  if (event.detail > 1 && within(event, "[data-once]")) return event.stopPropagation();
  // Files are made from the stored study, which must first hold what the screen shows.
  const button = within(event, "[data-after-edits]");
  if (!button || button === released) return;
  event.stopPropagation();
  // Browsers ignore a click made during another on the same button.
  await pause();
  await editsSettled();
  released = button;
  button.click();
  released = null;
}

/** @param {KeyboardEvent} event */
function dropHeldEnter(event) {
  if (!event.repeat || event.key !== "Enter" || !within(event, "[data-once], .selection-form")) return;
  event.preventDefault();
  event.stopPropagation();
}

// These run before Dash's own listeners, and before the actions.
addEventListener("click", holdClick, true);
addEventListener("keydown", dropHeldEnter, true);
addEventListener("beforeunload", (event) => state.saving.edits?.busy && event.preventDefault());
