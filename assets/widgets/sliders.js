// Keeps the number beside a slider equal to the value in use. Dash passes on only a number that is
// in range and on a step, and goes on showing any other.

import { read } from "../common/dash.js";
import { within } from "../common/dom.js";
import { Timer } from "../common/timing.js";

const PAUSE_MS = 600;
const BOX = ".dash-range-slider-input";
/** @param {Event} event */
const boxOf = (event) => /** @type {HTMLInputElement | null} */ (/** @type {unknown} */ (within(event, BOX)));
const typing = new Timer();

/** @param {HTMLInputElement} box */
function nearestAllowed(box) {
  if (box.value === "") return read(String(box.closest(".dash-slider-container")?.id), "value");
  const [min, max, step] = [box.min, box.max, box.step].map(Number);
  const stepped = min + Math.round((box.valueAsNumber - min) / step) * step;
  return Number(Math.min(Math.max(stepped, min), max).toPrecision(12));
}

// Enters the number as if it had been typed, which is the only way to reach the box's own state.
/** @param {HTMLInputElement | null} box */
function settle(box) {
  if (!box) return;
  typing.stop();
  Reflect.set(HTMLInputElement.prototype, "value", nearestAllowed(box), box);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// More digits can still mend a number that is too small, so only the others settle by themselves.
addEventListener(
  "input",
  (event) => {
    const target = boxOf(event);
    if (!target) return;
    typing.stop();
    const { valid, rangeUnderflow } = target.validity;
    // Dash would pass on an empty box as NaN.
    if (target.value === "") event.stopPropagation();
    else if (!valid && !rangeUnderflow) typing.start(PAUSE_MS, () => settle(target));
  },
  true,
);
addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && settle(boxOf(event)), true);
// Both come before the focusout on which Dash would show a number of its own choice.
for (const type of ["change", "blur"]) addEventListener(type, (event) => settle(boxOf(event)), true);
