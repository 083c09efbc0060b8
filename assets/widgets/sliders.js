// Keeps the number beside a slider equal to the value in use. Dash passes on only a number that is

import { read } from "../common/dash.js";
import { within } from "../common/dom.js";
import { Timer } from "../common/timing.js";

// in range and on a step, and goes on showing any other.
const PAUSE_MS = 600;
const BOX = ".dash-range-slider-input";
const isBox = (target) => target.matches?.(BOX);
const typing = new Timer();

function nearestAllowed(box) {
  if (box.value === "") return read(box.closest(".dash-slider-container").id, "value");
  const [min, max, step] = [box.min, box.max, box.step].map(Number);
  const stepped = min + Math.round((box.valueAsNumber - min) / step) * step;
  return Number(Math.min(Math.max(stepped, min), max).toPrecision(12));
}

// Enters the number as if it had been typed, which is the only way to reach the box's own state.
function settle(box) {
  typing.stop();
  Reflect.set(HTMLInputElement.prototype, "value", nearestAllowed(box), box);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// More digits can still mend a number that is too small, so only the others settle by themselves.
addEventListener(
  "input",
  (event) => {
    const target = within(event, BOX);
    if (!target) return;
    typing.stop();
    const { valid, rangeUnderflow } = target.validity;
    // Dash would pass on an empty box as NaN.
    if (target.value === "") event.stopPropagation();
    else if (!valid && !rangeUnderflow) typing.start(PAUSE_MS, () => settle(target));
  },
  true,
);
addEventListener(
  "keydown",
  ({ target, key }) => isBox(target) && ["Enter", "Escape"].includes(key) && settle(target),
  true,
);
// Both come before the focusout on which Dash would show a number of its own choice.
for (const type of ["change", "blur"]) addEventListener(type, ({ target }) => isBox(target) && settle(target), true);
