// The mouse over the plot: the lasso, in 2D and in the turned 3D scene, and a crowd's hover.

import { actions } from "../common/actions.js";
import { all, byId, within } from "../common/dom.js";
import { LatestWins } from "../common/requests.js";
import { Timer } from "../common/timing.js";
import * as selection from "../selection/selection.js";
import { hideTip, showTip } from "../widgets/tips.js";
import { nearestSample, samplesInside } from "./geometry.js";
import * as overlay from "./overlay.js";
import * as plot from "./plot.js";

const SMALLEST_LASSO = 4;
const HOVER_REACH = 6;

/** @param {MouseEvent} event */
const place = (event) => {
  const { left, top } = byId("stage").getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
};
/** @param {Event} event */
const overPlot = (event) => within(event, "#plot-3d, #plot-2d") && plot.ready();

/** @param {string} tool */
export function chooseTool(tool) {
  byId("stage").dataset.tool = tool;
  for (const button of all("#toolbar [data-tool]")) button.ariaPressed = String(button.dataset.tool === tool);
}
actions.chooseTool = (button) => chooseTool(button.dataset.tool);

/** @param {PointerEvent} start @param {string | undefined} how */
function drawLasso(start, how) {
  const path = [place(start)];
  const drawing = new AbortController();
  /** @type {<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => unknown) => void} */
  const on = (type, listener) => addEventListener(type, listener, { capture: true, signal: drawing.signal });
  const end = () => {
    drawing.abort();
    overlay.showLasso(null);
  };
  on("pointermove", (event) => {
    const steps = event.getCoalescedEvents?.() ?? [];
    path.push(...(steps.length ? steps : [event]).map(place));
    overlay.showLasso(path);
  });
  on("pointerup", () => {
    end();
    const reach = Math.max(...path.map(([x, y]) => Math.hypot(x - path[0][0], y - path[0][1])));
    if (reach < SMALLEST_LASSO || !plot.ready()) return;
    const { studySize, fitted } = plot.answer();
    selection.choose(samplesInside(path, plot.onScreen(), studySize), null, how, fitted);
  });
  on("pointercancel", end);
  on("keydown", ({ key }) => key === "Escape" && end());
}

// The camera glides on for a moment, which a refresh does not wait for.
const gliding = new Timer();
const saveCameraSoon = () => gliding.start(150, plot.saveCamera);
addEventListener("wheel", (event) => overPlot(event) && saveCameraSoon(), { capture: true, passive: true });
addEventListener("beforeunload", () => gliding.running && plot.saveCamera());

addEventListener(
  "pointerdown",
  (event) => {
    if (!overPlot(event)) return;
    // The other buttons pan and zoom, whichever tool is chosen.
    const how = event.button ? "move" : (selection.modifiedBy(event) ?? byId("stage").dataset.tool);
    if (how === "move") return addEventListener("pointerup", saveCameraSoon, { once: true });
    // This also withholds the mouse events that would turn the scene.
    event.preventDefault();
    event.stopPropagation();
    drawLasso(event, how);
  },
  true,
);

// Plotly turns the scene on touch events, which the above does not withhold.
for (const type of ["touchstart", "touchmove"]) {
  addEventListener(
    type,
    (event) => overPlot(event) && byId("stage").dataset.tool !== "move" && event.stopPropagation(),
    true,
  );
}

const resting = new Timer();
const hovers = new LatestWins();

/** @param {PointerEvent} event @param {import("../common/requests.js").Turn} turn */
async function describeSample(event, turn) {
  const sample = plot.ready() ? nearestSample(place(event), plot.onScreen(), HOVER_REACH) : null;
  if (sample === null) return;
  const { lines } = await turn.ask("explore/sample", { ...plot.answer().question, sample });
  if (lines) showTip(lines.join("\n"), event.clientX + 12, event.clientY);
}

/** @param {PointerEvent} event */
function hover(event) {
  resting.stop();
  hovers.cancel();
  if (!overPlot(event) || !plot.answer().crowd) return;
  hideTip();
  if (!event.buttons) resting.start(150, () => hovers.run((turn) => describeSample(event, turn)));
}
addEventListener("pointermove", hover, true);
