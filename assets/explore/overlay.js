// The canvas over the plot: the selection's rings, groups' outlines, a crowd's points and the lasso.

import { byId, themeColour } from "../common/dom.js";
import { state, watch } from "../common/store.js";
import { unpack } from "../selection/masks.js";
import * as selection from "../selection/selection.js";
import { hull } from "./geometry.js";
import * as painting from "./painting.js";
import * as plot from "./plot.js";

let stale = true;
let lastTransform = "";
let path = null;

export const pairs = (placed, mask) => {
  const chosen = [];
  placed.samples.forEach((sample, i) => {
    if (mask[sample] && !Number.isNaN(placed.x[i])) chosen.push([placed.x[i], placed.y[i]]);
  });
  return chosen;
};

// Each outlined group's name and outline, in pixels.
export function outlines(placed) {
  return plot.answer().outlines.flatMap((group) => {
    group.bits ??= unpack(group.mask);
    const members = pairs(placed, group.bits);
    return members.length ? [{ name: group.name, corners: hull(members, 13) }] : [];
  });
}

export function silhouette(ellipsoid) {
  const { x, y } = plot.project(ellipsoid);
  return hull(Array.from(x, (across, i) => [across, y[i]]).filter(([across]) => !Number.isNaN(across)));
}

function trace(pen, corners, colour, dashes = [5, 4]) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.closePath();
  pen.strokeStyle = pen.fillStyle = colour;
  pen.setLineDash(dashes);
  pen.stroke();
  pen.globalAlpha = 0.07;
  pen.fill("evenodd");
  pen.globalAlpha = 1;
}

function paint() {
  const pen = painting.context(byId("plot-overlay"));
  const placed = plot.onScreen();
  const selected = selection.mask();
  pen.lineWidth = 1.5;
  if (plot.answer().crowd) {
    painting.splat(pen, placed, placed.x.length > 30000 ? 2 : 3, selected);
  } else if (selected) {
    const radius = placed.x.length > 400 ? 5.5 : 8;
    pen.strokeStyle = themeColour("--ink");
    pen.beginPath();
    for (const [x, y] of pairs(placed, selected)) {
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 7);
    }
    // Erasing the insides merges overlapping rings into one outline, which hides no sample.
    pen.lineWidth = 3;
    pen.stroke();
    pen.globalCompositeOperation = "destination-out";
    pen.fill();
    Object.assign(pen, { globalCompositeOperation: "source-over", lineWidth: 1.5 });
  }
  for (const ellipsoid of plot.ellipsoids()) trace(pen, silhouette(ellipsoid), ellipsoid.color, []);
  pen.font = `600 13px ${themeColour("--font")}`;
  pen.textAlign = "center";
  for (const { name, corners } of outlines(placed)) {
    trace(pen, corners, themeColour("--muted"));
    const [x, y] = corners.reduce((top, corner) => (corner[1] < top[1] ? corner : top));
    pen.fillStyle = themeColour("--ink");
    pen.fillText(name, x, y - 6);
  }
  if (path) trace(pen, path, themeColour("--accent"));
}

// The camera glides on after the mouse stops, with no event, so each frame looks for a change.
function follow() {
  requestAnimationFrame(follow);
  if (!plot.ready() || state.view.tab !== "explore") return;
  const transform = plot
    .transform()
    .map((value) => value.toPrecision(5))
    .join();
  const needed = selection.mask() || plot.answer().crowd || plot.answer().outlines.length || plot.ellipsoids().length;
  if (stale || (needed && transform !== lastTransform)) paint();
  [stale, lastTransform] = [false, transform];
}
follow();

export function repaint() {
  stale = true;
}
watch("selection", repaint);

export function showLasso(points) {
  path = points;
  repaint();
}
