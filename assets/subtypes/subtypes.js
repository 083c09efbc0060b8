// The Subtypes tab: what follows the search, ticking subtypes and renaming them.

import { actions } from "../common/actions.js";
import { all, element } from "../common/dom.js";
import { same } from "../common/store.js";
import { sendEdit } from "../edits/queue.js";

/** @param {string} action @param {object} details */
const edit = (action, details) => sendEdit("subtypes", { action, ...details });

/** @param {{any: boolean, scope: Scope} | null} stage @param {object | null} view */
export function followStage(stage, view) {
  if (!stage || same(stage, view)) return Array(3).fill(dash_clientside.no_update);
  return [stage, stage.any ? stage.scope : null, !stage.any];
}

actions.tickSubtype = (button) => {
  button.ariaChecked = String(button.ariaChecked !== "true");
};

actions.mergeSubtypes = () =>
  edit("merge", { names: all(".subtypes-tick[aria-checked=true]").map(({ dataset }) => dataset.name) });

actions.renameSubtype = (button) => {
  const { name } = button.dataset;
  const box = Object.assign(element("input", "subtypes-new-name"), { value: name, ariaLabel: `New name of ${name}` });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Escape") box.value = name;
    // Enter would go on to press the button that gets the focus back.
    event.preventDefault();
    box.blur();
    button.focus();
  });
  box.addEventListener("blur", () => {
    // Another window has the focus for now, and the name may be half typed.
    if (document.activeElement === box) return;
    box.remove();
    if (box.value.trim() !== name) edit("rename", { name, typed: box.value });
  });
  button.after(box);
  box.focus();
  box.select();
};
