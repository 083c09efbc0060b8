// The Subtypes tab: what follows the search, picking samples, ticking subtypes and renaming them.

import { actions } from "../common/actions.js";
import { all, element } from "../common/dom.js";
import { same } from "../common/store.js";
import { sendEdit } from "../edits/queue.js";
import { maskOf, pack } from "../selection/masks.js";

const edit = (action, details) => sendEdit("subtypes", { action, ...details });

export function followStage(stage, view) {
  if (!stage || same(stage, view)) return Array(3).fill(dash_clientside.no_update);
  return [stage, stage.any ? stage.scope : null, !stage.any];
}

// The samples to move are those last picked, be it in this plot or in Explore.
export function pick(lassoed, clicked, explored) {
  const source = dash_clientside.callback_context.triggered[0]?.prop_id;
  const event = { "subtypes-plot.selectedData": lassoed, "subtypes-plot.clickData": clicked };
  if (!(source in event)) return explored ? { mask: explored.mask, explore: true } : null;
  // Plotly also reports an empty selection when it redraws.
  const samples = event[source]?.points.map(({ customdata }) => customdata) ?? [];
  if (!samples.length) return dash_clientside.no_update;
  return { mask: pack(maskOf(samples, samples.reduce((a, b) => Math.max(a, b)) + 1)) };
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
