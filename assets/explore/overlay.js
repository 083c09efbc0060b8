// The canvas over the plot: the selection's rings, groups' outlines, a crowd's points and the lasso.

import { byId, themeColour } from "../common/dom.js";
import { state, watch } from "../common/store.js";
import { unpack } from "../selection/masks.js";
import * as selection from "../selection/selection.js";
import { hull } from "./geometry.js";
import { namePlaces } from "./labels.js";
import * as painting from "./painting.js";
import * as plot from "./plot.js";

// The most samples that are painted at each size, in pixels.
const CROWD_SIZES = [
  [6000, 7],
  [15000, 5],
  [30000, 3],
  [Infinity, 2],
];
const nameFont = () => `600 13px ${themeColour("--font")}`;
const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
let stale = true;
let frame = 0;
let lastTransform = "";
/** @type {number[][] | null} */
let path = null;

/** @param {Placed} placed @param {Uint8Array} mask */
export const pairs = (placed, mask) => {
  /** @type {number[][]} */
  const chosen = [];
  placed.samples.forEach((sample, i) => {
    if (mask[sample] && !Number.isNaN(placed.x[i])) chosen.push([placed.x[i], placed.y[i]]);
  });
  return chosen;
};

// Each outlined group's name, its outline, and the centre of the name, in pixels within `area`.
/** @param {Placed} placed @param {Area} area */
export function outlines(placed, area) {
  ruler.font = nameFont();
  const groups = plot.answer().outlines.flatMap((group) => {
    group.bits ??= unpack(group.mask);
    const [{ name }, members] = [group, pairs(placed, group.bits)];
    return members.length ? [{ name, corners: hull(members, 13), width: ruler.measureText(name).width }] : [];
  });
  return namePlaces(groups, area).map((place, i) => ({ ...groups[i], ...place }));
}

/** @param {{x: Numbers, y: Numbers}} points */
export const silhouette = ({ x, y }) =>
  hull(Array.from(x, (across, i) => [across, y[i]]).filter(([across]) => !Number.isNaN(across)));

/** @param {Pen} pen @param {number[][]} corners @param {string} colour */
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

// With a rim of the background, to be legible over samples.
/** @param {Pen} pen @param {string} words @param {number} x @param {number} y */
function write(pen, words, x, y) {
  pen.save();
  Object.assign(pen, {
    font: nameFont(),
    textAlign: "center",
    textBaseline: "middle",
    lineWidth: 4,
    lineJoin: "round",
  });
  Object.assign(pen, { strokeStyle: themeColour("--surface"), fillStyle: themeColour("--ink") });
  pen.setLineDash([]);
  pen.strokeText(words, x, y);
  pen.fillText(words, x, y);
  pen.restore();
}

function paint() {
  const pen = painting.context(byId("plot-overlay"));
  const placed = plot.onScreen();
  const selected = selection.mask();
  pen.lineWidth = 1.5;
  if (plot.answer().crowd) {
    painting.splat(pen, placed, CROWD_SIZES.filter(([most]) => placed.x.length <= most)[0][1], selected);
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
  for (const ellipsoid of plot.ellipsoids()) trace(pen, silhouette(plot.project(ellipsoid)), ellipsoid.color, []);
  const area = plot.area();
  const groups = outlines(placed, area);
  for (const { corners } of groups) trace(pen, corners, themeColour("--muted"));
  for (const { name, x, y } of groups) write(pen, name, x, y);
  if (!placed.x.length)
    write(pen, "Every class is hidden. Click one in the legend to show it.", area.l + area.w / 2, area.t + area.h / 2);
  if (path) trace(pen, path, themeColour("--accent"));
}

// The camera glides on after the mouse stops, with no event, so each frame looks for a change.
// With nothing on the canvas to move, the page is left to rest.
function follow() {
  if (!plot.ready() || state.view.tab !== "explore") return;
  const transform = plot
    .transform()
    .map((/** @type {number} */ value) => value.toPrecision(5))
    .join();
  const needed = selection.mask() || plot.answer().crowd || plot.answer().outlines.length || plot.ellipsoids().length;
  if (stale || (needed && transform !== lastTransform)) paint();
  [stale, lastTransform] = [false, transform];
  if (needed) wake();
}

function wake() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(follow);
}
watch("view", wake);

export function repaint() {
  stale = true;
  wake();
}
watch("selection", repaint);

/** @param {number[][] | null} points */
export function showLasso(points) {
  path = points;
  repaint();
}
