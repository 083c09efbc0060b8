// The two permanent Plotly plots (3D and 2D), and where their points are on the screen.

import { actions } from "../common/actions.js";
import { numbers, range } from "../common/arrays.js";
import { byId, themeColour } from "../common/dom.js";
import { state, update } from "../common/store.js";
import { updateView } from "../shell/view.js";
import { BOX, multiply, projected, scaling, seenFrom, shrinkage } from "./geometry.js";
import * as painting from "./painting.js";

const config = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  scrollZoom: true,
  doubleClick: "autosize",
  plotGlPixelRatio: Math.max(1, devicePixelRatio),
};
const AXES_2D = ["xaxis", "yaxis"];
// In pixels, beside the 3D box.
const TITLE_ROOM = 40;
/** @type {string | null} */
let lastFrame = null;
/** @type {Points} */
let visible;
/** @type {Trace[]} */
let surfaces = [];
/** @type {{eye: Xyz, center: Xyz}} */
let homeCamera;

/** The answer that is drawn. Ask `ready` first where there may be none. */
export const answer = () => /** @type {Plot} */ (state.plot);
export const points = () => visible;
export const ellipsoids = () => surfaces;
export const ready = () => Boolean(state.plot && (is3d() ? scene()?.glplot : holder()._fullLayout));
export const is3d = () => Boolean(state.plot?.figure.layout.scene);
const holder = () => byId(is3d() ? "plot-3d" : "plot-2d");
// Private to Plotly, which has no public projection. tests/browser/test_lasso.py guards it.
export const scene = () => byId("plot-3d")?._fullLayout?.scene?._scene;

/** @param {Trace} trace */
function decode(trace) {
  for (const key of ["x", "y", "z", "customdata"])
    if (trace[key]?.bdata !== undefined) trace[key] = numbers(trace[key]);
  if (trace.marker?.color.bdata) trace.marker.color = numbers(trace.marker.color);
}

/** @param {Trace[]} traces @returns {Points} */
function gather(traces) {
  /** @type {<Values extends Float32Array | Int32Array | Uint32Array | Uint8Array>(Kind: new (length: number) => Values, part: (trace: Trace) => Numbers | undefined) => Values} */
  const joined = (Kind, part) => {
    const values = new Kind(traces.reduce((sum, { x }) => sum + x.length, 0));
    let start = 0;
    for (const trace of traces) {
      values.set(part(trace) ?? [], start);
      start += trace.x.length;
    }
    return values;
  };
  const [x, y, z] = ["x", "y", "z"].map((key) => joined(Float32Array, (trace) => trace[key]));
  return {
    x,
    y,
    z,
    samples: joined(Int32Array, (trace) => trace.customdata),
    colours: joined(Uint32Array, painting.colours),
    shapes: joined(Uint8Array, painting.shapes),
  };
}

// Plotly recompiles its shaders whenever a 3D axis changes its ticks, which doubles the time to
// paint. The ticks have no labels, so the points are scaled into a fixed box instead.
/** @param {Figure} figure */
function fitBox({ data, layout }) {
  for (const key of ["x", "y", "z"]) {
    const [low, high] = range(data.flatMap((trace) => (trace.customdata ? range(trace[key]) : [])));
    for (const trace of data)
      trace[key] = trace[key].map((/** @type {number} */ value) => (high > low ? (value - low) / (high - low) : 0.5));
    layout.scene[`${key}axis`].range = [...BOX];
  }
}

// Plotly gets only the corners of a crowd, to set its axes; the overlay paints the points.
/** @param {Trace} trace */
function corners(trace) {
  const marker = { ...trace.marker, size: 0.01, symbol: "circle" };
  if (typeof marker.color !== "string") marker.color = [marker.cmin, marker.cmax];
  return {
    ...trace,
    marker,
    customdata: undefined,
    x: range(trace.x),
    y: range(trace.y),
    z: trace.z && range(trace.z),
  };
}

// From straight above or below, the eye's place does not tell the turn, so it is tilted a little.
function liveCamera() {
  const camera = scene().getCamera();
  const { eye, center } = camera;
  const tilt = (center.z - eye.z) * 0.002;
  if (Math.hypot(eye.x - center.x, eye.y - center.y) >= Math.abs(tilt)) return camera;
  const { view } = scene().glplot.cameraParams;
  return { ...camera, eye: { x: center.x + tilt * view[1], y: center.y + tilt * view[5], z: eye.z } };
}

// The style sheet cannot reach into WebGL.
/** @param {Layout} scene3d */
function themed(scene3d) {
  for (const key of ["xaxis", "yaxis", "zaxis"]) {
    scene3d[key].gridcolor = scene3d[key].linecolor = themeColour("--grid-3d");
    scene3d[key].title.font.color = themeColour("--muted");
  }
  const { camera } = state.view;
  return { ...scene3d, camera: scene() ? liveCamera() : camera?.eye ? camera : scene3d.camera };
}

/** @param {Xyz} point */
const xyz = ({ x, y, z }) => [x, y, z];
const homeDistance = () => Math.hypot(...xyz(homeCamera.eye).map((value, i) => value - xyz(homeCamera.center)[i]));

// The box gives way in a narrow plot, not the camera, which is the user's and is kept in bookmarks.
/** @param {Layout} layout */
function fittedSides({ scene: { aspectratio }, width, height }) {
  const factor = shrinkage(xyz(aspectratio), homeDistance(), { width, height }, TITLE_ROOM);
  const [x, y, z] = xyz(aspectratio).map((side) => side * factor);
  return { x, y, z };
}

/** @param {Trace} trace */
function rimmed(trace) {
  if (!trace.z || !trace.marker?.line.color) return trace;
  return { ...trace, marker: { ...trace.marker, line: { ...trace.marker.line, color: themeColour("--surface") } } };
}

/** @param {Figure} figure */
function unpack(figure) {
  figure.data.forEach(decode);
  if (figure.layout.scene) fitBox(figure);
}

/** @param {HTMLElement} element @param {Figure} figure */
function layoutIn({ clientWidth: width, clientHeight: height }, figure) {
  /** @type {Layout} */
  const layout = { ...structuredClone(figure.layout), width, height, showlegend: false, dragmode: "pan" };
  if (layout.scene) {
    homeCamera = figure.layout.scene.camera;
    layout.scene = { ...themed(layout.scene), aspectratio: fittedSides(layout) };
  } else {
    const { zoom } = state.view;
    for (const key of AXES_2D) {
      if (Array.isArray(zoom?.[key])) Object.assign(layout[key], { range: [...zoom[key]], autorange: false });
    }
  }
  return layout;
}

// A figure of samples alone, for an element that is not yet part of the page (see ../opening.js).
/** @param {HTMLElement} element @param {Figure} figure */
export function firstDrawing(element, figure) {
  unpack(figure);
  const layout = layoutIn(element, figure);
  const render = () => Plotly.react(element, figure.data.map(rimmed), layout, config);
  return { layout, points: gather(figure.data), render };
}

/** @param {Plot} next */
export async function draw(next) {
  if (next !== state.plot) {
    if (lastFrame !== null && lastFrame !== next.frame) updateView({ zoom: null });
    lastFrame = next.frame;
    unpack(next.figure);
    update({ plot: next });
  }
  const traces = next.figure.data.filter(({ legendgroup }) => !state.hiddenClasses.includes(legendgroup));
  visible = gather(traces.filter(({ customdata }) => customdata));
  byId("stage").dataset.dims = is3d() ? "3" : "2";
  const layout = layoutIn(holder(), next.figure);
  // A surface would block hovering over the samples inside it, so the overlay draws its outline.
  surfaces = traces.filter(({ type }) => type === "mesh3d");
  const drawn = traces
    .filter((trace) => !surfaces.includes(trace))
    .map((trace) => rimmed(next.crowd && trace.customdata ? corners(trace) : trace));
  // Plotly takes down a scene that has no trace, and the camera with it. A line of one point is not seen.
  if (!drawn.length)
    drawn.push({ type: is3d() ? "scatter3d" : "scatter", mode: "lines", x: [0], y: [0], z: [0], hoverinfo: "skip" });
  const isNew = !holder().on;
  await Plotly.react(holder(), drawn, layout, config);
  if (isNew && !is3d()) holder().on("plotly_relayout", saveZoom);
}

function saveZoom() {
  const axes = byId("plot-2d")._fullLayout;
  const ranges = AXES_2D.map((key) => [
    key,
    axes[key].range.map((/** @type {number} */ end) => Number(end.toPrecision(6))),
  ]);
  updateView({ zoom: AXES_2D.every((key) => axes[key].autorange) ? null : Object.fromEntries(ranges) });
}

// The 4 x 4 matrix, by columns, from data to pixels of the stage.
export function transform() {
  if (!is3d()) {
    const [x, y] = AXES_2D.map((key) => {
      const axis = holder()._fullLayout[key];
      const [low, high] = axis.range;
      const slope = ((key === "xaxis" ? 1 : -1) * axis._length) / (high - low);
      return { slope, start: axis._offset - slope * (key === "xaxis" ? low : high) };
    });
    return scaling([x.slope, y.slope, 0], [x.start, y.start, 0]);
  }
  const { glplot, dataScale } = scene();
  const { model, view, projection } = glplot.cameraParams;
  const box = glplot.canvas.getBoundingClientRect();
  const stage = byId("stage").getBoundingClientRect();
  const [across, down] = [box.width / 2, box.height / 2];
  const toPixels = scaling([across, -down, 1], [box.left - stage.left + across, box.top - stage.top + down, 0]);
  return [toPixels, projection, view, model, scaling(dataScale)].reduce(multiply);
}

// The same for the scene as it is turned, but from the first distance and centre, where all of it is in view.
export function wholeScene() {
  const { glplot, dataScale } = scene();
  const { model, view } = glplot.cameraParams;
  return [seenFrom(view, xyz(homeCamera.center), homeDistance()), model, scaling(dataScale)].reduce(multiply);
}

/** @param {{x: Numbers, y: Numbers, z?: Numbers}} points */
export const project = (points) => projected(transform(), points);

/** @returns {Area} */
export const area = () =>
  is3d() ? { l: 0, t: 0, w: holder().clientWidth, h: holder().clientHeight } : holder()._fullLayout._size;

// The visible samples in pixels. Those panned or zoomed out of the plotting area get NaN.
export function onScreen() {
  const placed = { ...visible, ...project(visible), ...(!is3d() && { depth: null }) };
  const { l, t, w, h } = area();
  placed.x = placed.x.map((x, i) => (x < l || x > l + w || placed.y[i] < t || placed.y[i] > t + h ? NaN : x));
  return placed;
}

export function saveCamera() {
  if (!state.plot || !is3d() || !scene()) return;
  /** @type {(key: string, value: unknown) => unknown} */
  const round = (_, value) => (typeof value === "number" ? Number(value.toFixed(5)) : value);
  const { eye, center } = liveCamera();
  updateView({ camera: JSON.parse(JSON.stringify({ eye, center }, round)) });
}

actions.resetView = async () => {
  if (!ready()) return;
  await Plotly.relayout(
    holder(),
    is3d() ? { "scene.camera": homeCamera } : { "xaxis.autorange": true, "yaxis.autorange": true },
  );
  if (is3d()) updateView({ camera: null });
};
