// The eigenplot as a flat figure for assets/export/figures.js: turned and marked as on screen.

import { actions } from "../common/actions.js";
import { range } from "../common/arrays.js";
import { byId, element } from "../common/dom.js";
import { state } from "../common/store.js";
import { saveFigure } from "../export/figures.js";
import * as selection from "../selection/selection.js";
import { multiply, projected, scaling } from "./geometry.js";
import { box } from "./labels.js";
import * as overlay from "./overlay.js";
import * as painting from "./painting.js";
import * as plot from "./plot.js";

const [LEGEND_WIDTH, KEY_HEIGHT, FADED] = [200, 20, 0.06];
// The longer side of a 3D figure, and the room around it for titles, in pixels.
const [SIDE, ROOM] = [600, 32];
const [INK, MUTED, GRID] = ["#1e293b", "#64748b", "#d5dbe3"];

/** `moved` takes a pixel to the figure's own axes.
 * @typedef {Figure & {placed: Placed, area: Area, moved: (pixel: number[]) => number[]}} Flat */

/** @param {string} [text] */
const escaped = (text) => element("span", "", text).innerHTML;
/** @type {(x: any[], y: any[], settings: object) => Trace} */
const flat = (x, y, settings) => ({ type: "scatter", x, y, showlegend: false, ...settings });
/** @param {number[][]} corners @param {object} [style] */
const line = (corners, style) =>
  flat(
    corners.map(([x]) => x),
    corners.map(([, y]) => y),
    { mode: "lines", line: style },
  );

/** @param {string} text @param {number[]} place @param {object} settings */
const label = (text, [x, y], settings) => ({
  text,
  x,
  y,
  showarrow: false,
  xanchor: "center",
  yanchor: "middle",
  ...settings,
});

// The matrix that fits the whole box and the ellipsoids into a figure, and that figure's size.
function fitted() {
  const m = plot.wholeScene();
  const unit = multiply(scaling([SIDE, SIDE, 1]), m);
  const outlines = plot.ellipsoids().flatMap((ellipsoid) => overlay.silhouette(projected(unit, ellipsoid)));
  const reach = [...box(unit).edges.flat(), ...outlines];
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => range(reach.map((point) => point[axis])));
  const scale = SIDE / Math.max(right - left, bottom - top);
  return {
    m: multiply(scaling([scale, scale, 1], [ROOM - scale * left, ROOM - scale * top, 0]), unit),
    width: Math.ceil(scale * (right - left)) + 2 * ROOM,
    height: Math.ceil(scale * (bottom - top)) + 2 * ROOM,
  };
}

// Plotly would save a 3D scene as a bitmap. Projecting it gives real shapes, turned as on screen.
/** @param {Trace[]} data @param {Layout} layout @returns {Flat} */
function flattened(data, { scene, ...layout }) {
  const { m, width, height } = fitted();
  const { edges, titles } = box(m);
  const size = Math.min(10, Math.max(3, 26 / plot.points().x.length ** 0.2));
  const traces = data.map(({ z, ...trace }) => {
    const placed = projected(m, { x: trace.x, y: trace.y, z });
    if (trace.type !== "mesh3d")
      return { ...trace, type: "scatter", ...placed, ...(trace.marker && { marker: { ...trace.marker, size } }) };
    const corners = overlay.silhouette(placed);
    const outline = line([...corners, ...corners.slice(0, 1)], { color: trace.color, width: 1 });
    return { ...outline, fill: "toself", fillcolor: `${trace.color}1a` };
  });
  const annotations = titles.map(({ x, y, angle, endOn }, axis) =>
    label(scene[`${"xyz"[axis]}axis`].title.text + (endOn ? ", into the page" : ""), [x, y], { textangle: angle }),
  );
  // The edge that a title names is darker, since a neighbour may run in line with it.
  const named = titles.map(({ ends }) => line(ends, { color: MUTED, width: 1.4 }));
  const xaxis = { range: [0, width], visible: false };
  const yaxis = { range: [height, 0], visible: false, scaleanchor: "x" };
  return {
    data: [...edges.map((edge) => line(edge, { color: GRID, width: 1.2 })), ...named, ...traces],
    layout: { ...layout, xaxis, yaxis, annotations, width, height },
    placed: { ...plot.points(), ...projected(m, plot.points()) },
    area: { l: 0, t: 0, w: width, h: height },
    moved: (pixel) => pixel,
  };
}

/** @param {Trace[]} data @returns {Flat} */
function asOnScreen(data) {
  const m = plot.transform();
  /** @param {number[]} pixel */
  const moved = ([x, y]) => [(x - m[12]) / m[0], (y - m[13]) / m[5]];
  return { data, layout: byId("plot-2d").layout, placed: plot.onScreen(), area: plot.area(), moved };
}

// The groups' outlines and the selection's rings, and the groups' names.
/** @param {Flat} drawn */
function marks({ placed, area, moved }) {
  const [groups, selected] = [overlay.outlines(placed, area), selection.mask()];
  const traces = groups.map(({ corners }) =>
    line([...corners, corners[0]].map(moved), { color: MUTED, width: 1.2, dash: "dash" }),
  );
  if (selected && !plot.answer().crowd) {
    const marker = { symbol: "circle-open", color: INK, size: 16 };
    traces.push({
      ...line(overlay.pairs(placed, selected).map(moved)),
      mode: "markers",
      marker,
      name: "Selected",
      showlegend: true,
    });
  }
  const names = groups.map(({ name, x, y }) =>
    label(escaped(name), moved([x, y]), { bgcolor: "#ffffffcc", borderpad: 0 }),
  );
  return { traces, names };
}

// All samples in one trace, so that near ones cover far ones. Without depth they are shuffled, so
// that no class covers another. As on screen, a crowd's selection stands in front of the faded rest.
/** @param {Trace[]} traces */
function samples(traces) {
  const { crowd } = plot.answer();
  const selected = crowd && selection.mask();
  /** @type {(values: string | ArrayLike<string | number>, i: number) => string | number} */
  const at = (values, i) => (typeof values === "object" ? values[i] : values);
  const points = traces.flatMap(({ x, y, depth, customdata, marker }) =>
    Array.from(customdata ?? [], (sample, i) => ({
      x: x[i],
      y: y[i],
      color: at(marker.color, i),
      symbol: at(marker.symbol, i),
      far: depth?.[i] ?? painting.flatDepth(sample),
      opacity: selected && !selected[sample] ? FADED : 1,
    })),
  );
  points.sort((a, b) => a.opacity - b.opacity || b.far - a.far);
  const fields = /** @type {const} */ (["x", "y", "color", "symbol", "opacity"]);
  const [x, y, color, symbol, opacity] = fields.map((field) => points.map((point) => point[field]));
  // The last trace has the colour bar, if there is one.
  const marker = { ...traces.at(-1)?.marker, color, symbol, opacity };
  return flat(x, y, { mode: "markers", marker: { ...marker, line: { ...marker.line, width: crowd ? 0 : 0.7 } } });
}

/** @param {Trace[]} traces */
function keys(traces) {
  /** @param {string} name @param {string} color @param {string} symbol */
  const key = (name, color, symbol) =>
    flat([null], [null], { mode: "markers", name, marker: { color, symbol }, showlegend: true });
  /** @param {Trace} trace */
  const shapes = ({ marker }) => [marker.symbol].flat();
  const classes = traces
    .filter(({ showlegend }) => showlegend)
    .map((trace) => key(trace.name, trace.marker.color, shapes(trace)[0]));
  const hollow = traces.some((trace) => shapes(trace).includes("circle-open"));
  return hollow ? [...classes, key("Hollow: chose the genes", MUTED, "circle-open")] : classes;
}

actions.saveEigenplot = ({ dataset: { name, format } }) => {
  if (!plot.ready()) return;
  const { figure, title, subtitle, legend, question } = plot.answer();
  const shown = figure.data.filter(({ legendgroup }) => !state.hiddenClasses.includes(legendgroup));
  const drawn = plot.is3d() ? flattened(shown, figure.layout) : asOnScreen(shown);
  const points = drawn.data.filter(({ customdata }) => customdata);
  const { traces, names } = marks(drawn);
  const data = [...drawn.data.filter(({ customdata }) => !customdata), samples(points), ...keys(points), ...traces];
  const { margin, annotations = [] } = drawn.layout;
  /** @type {Layout} */
  const layout = {
    ...drawn.layout,
    annotations: [...annotations, ...names],
    showlegend: true,
    legend: { x: 1.01, y: 1, itemsizing: "constant", title: { text: escaped(legend[0]?.origin?.[0]) } },
    margin: { ...margin, t: 0, r: LEGEND_WIDTH },
  };
  // Plotly cuts off a legend that is taller than the plot.
  const height = Math.max(layout.height - margin.t, KEY_HEIGHT * (legend.length + 3) + margin.b);
  const width = layout.width - margin.r + LEGEND_WIDTH;
  const inView = drawn.placed.x.filter((x) => !Number.isNaN(x)).length;
  const total = figure.data.reduce((sum, { customdata }) => sum + (customdata?.length ?? 0), 0);
  // The subtitle begins with the number of samples.
  const counted = inView < total ? `${inView.toLocaleString("en")} of ${subtitle}` : subtitle;
  saveFigure(
    { data, layout, title, subtitle: counted, width, height },
    { name: `${question.view.method} ${name}`, format },
  );
};
