// Shows an answer of the server as the eigenplot with all that surrounds it, or takes it all away.

import { actions } from "../common/actions.js";
import { all, byId, element } from "../common/dom.js";
import { update, watch } from "../common/store.js";
import { maskOf } from "../selection/masks.js";
import * as selection from "../selection/selection.js";
import * as legend from "./legend.js";
import * as overlay from "./overlay.js";
import * as plot from "./plot.js";
import * as thumbnails from "./thumbnails.js";

/** @param {Partial<Plot>} answer */
function caption({ title = "", subtitle = "", notes = [] }) {
  byId("plot-title").textContent = title;
  byId("plot-subtitle").textContent = subtitle;
  byId("plot-notes").replaceChildren(...notes.map((note) => element("li", "", note)));
}

/** @param {"busy" | "failed" | "painted"} status */
export function showStatus(status, sentence = "") {
  const { dataset } = byId("stage");
  // The picture from before a failure stays hidden until a new one is painted.
  if (status !== "busy" || dataset.state !== "failed") dataset.state = status;
  byId("plot-message").textContent = sentence;
}

/** @param {Plot} answer */
export async function showPlot(answer) {
  legend.show(answer.legend);
  await plot.draw(answer);
  selection.restrictTo(maskOf(plot.points().samples, answer.studySize));
  overlay.repaint();
  thumbnails.show(answer.question);
  caption(answer);
}

/** @param {Question} question @param {string} error */
export function showFailure(question, error) {
  update({ plot: null });
  showStatus("failed", error);
  legend.clear();
  thumbnails.show(question);
  caption({});
}

export const redraw = () => plot.ready() && byId("stage").clientWidth && showPlot(plot.answer());
watch("theme", redraw);

export function watchSize() {
  let size = "";
  new ResizeObserver(([{ contentRect }]) => {
    const { width, height } = contentRect;
    if (size && width && size !== `${width} ${height}`) redraw();
    if (width) size = `${width} ${height}`;
  }).observe(byId("stage"));
}

actions.hideClass = async ({ dataset: { index } }) => {
  legend.toggle(index);
  await redraw();
  all(`#legend .mark[data-index="${index}"]`)[0].focus();
};
