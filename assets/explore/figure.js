// The eigenplot as a flat figure for assets/export/figures.js: turned, zoomed and marked as on screen.

import { actions } from "../common/actions.js";
import { byId, element } from "../common/dom.js";
import { state } from "../common/store.js";
import { saveFigure } from "../export/figures.js";
import * as selection from "../selection/selection.js";
import * as overlay from "./overlay.js";
import * as painting from "./painting.js";
import * as plot from "./plot.js";

const [LEGEND_WIDTH, FADED] = [200, 0.06];
const [INK, MUTED, GRID] = ["#1e293b", "#64748b", "#d5dbe3"];

const escaped = (text) => element("span", "", text).innerHTML;
const flat = (x, y, settings) => ({ type: "scatter", x, y, showlegend: false, ...settings });
const line = (corners, style) =>
  flat(
    corners.map(([x]) => x),
    corners.map(([, y]) => y),
    { mode: "lines", line: style },
  );

// The three far walls of the scene's box, and the axes' names.
function box(scene) {
  const { glplot, dataScale } = plot.scene();
  const corners = Array.from({ length: 8 }, (_, i) =>
    [0, 1, 2].map((axis) => glplot.bounds[(i >> axis) & 1][axis] / dataScale[axis]),
  );
  const { x, y, depth } = plot.project(
    Object.fromEntries(["x", "y", "z"].map((key, axis) => [key, corners.map((corner) => corner[axis])])),
  );
  const nearest = depth.indexOf(Math.min(...depth));
  const edges = [0, 1, 2].map((axis) =>
    corners
      .map((_, i) => [i, i | (1 << axis)])
      .filter(([from, to]) => from !== to && from !== nearest && to !== nearest),
  );
  const middle = (values, edge) => (values[edge[0]] + values[edge[1]]) / 2;
  const { clientWidth, clientHeight } = byId("stage");
  const isWithin = (place, size) => Math.abs(place - size / 2) < size / 2 - 20;
  const isInView = (edge) => isWithin(middle(x, edge), clientWidth) && isWithin(middle(y, edge), clientHeight);
  const names = edges.map((parallel, axis) => {
    const outward = (edge) => (isInView(edge) ? (axis === 2 ? -middle(x, edge) : middle(y, edge)) : -Infinity);
    const edge = parallel.reduce((best, each) => (outward(each) > outward(best) ? each : best));
    const angle = Math.atan((y[edge[1]] - y[edge[0]]) / (x[edge[1]] - x[edge[0]]));
    // Square to the edge, on the side away from the box's diagonal.
    const [across, down] = [-Math.sin(angle), Math.cos(angle)];
    const away =
      14 * Math.sign(across * (middle(x, edge) - middle(x, [0, 7])) + down * (middle(y, edge) - middle(y, [0, 7])));
    const shift = { xshift: away * across, yshift: -away * down, textangle: (angle * 180) / Math.PI };
    return {
      text: scene[`${"xyz"[axis]}axis`].title.text,
      x: middle(x, edge),
      y: middle(y, edge),
      showarrow: false,
      ...shift,
    };
  });
  return {
    lines: edges.flat().map((edge) =>
      line(
        edge.map((i) => [x[i], y[i]]),
        { color: GRID, width: 1.2 },
      ),
    ),
    names,
  };
}

// Plotly would save a 3D scene as a bitmap. Projecting it gives real shapes, turned as on screen.
function flattened({ data, layout }) {
  const { lines, names } = box(layout.scene);
  const traces = data.map(({ z, ...trace }) => {
    if (trace.type === "mesh3d") {
      const outline = line(overlay.silhouette({ ...trace, z }), { color: trace.color, width: 1 });
      return { ...outline, fill: "toself", fillcolor: `${trace.color}1a` };
    }
    const marker = trace.marker && {
      ...trace.marker,
      size: Math.min(10, Math.max(3, 26 / plot.points().x.length ** 0.2)),
    };
    return { ...trace, type: "scatter", ...plot.project({ ...trace, z }), ...(marker && { marker }) };
  });
  const { clientWidth, clientHeight } = byId("stage");
  const [xaxis, yaxis] = [
    [0, clientWidth],
    [clientHeight, 0],
  ].map((range) => ({ range, visible: false }));
  return {
    data: [...lines, ...traces],
    layout: { ...layout, scene: undefined, xaxis, yaxis: { ...yaxis, scaleanchor: "x" }, annotations: names },
  };
}

// The selection's rings and the groups' outlines, moved from pixels to the figure's own axes.
function marks() {
  const [placed, selected, m] = [plot.onScreen(), selection.mask(), plot.transform()];
  /** @type {(pixel: number[]) => number[]} */
  const moved = ([x, y]) => (plot.is3d() ? [x, y] : [(x - m[12]) / m[0], (y - m[13]) / m[5]]);
  const outlines = overlay.outlines(placed).map(({ name, corners }) => ({
    ...line([...corners, corners[0]].map(moved), { color: MUTED, width: 1.2, dash: "dash" }),
    mode: "lines+text",
    textposition: "top center",
    text: corners.map((corner) => (corner === corners.reduce((a, b) => (b[1] < a[1] ? b : a)) ? escaped(name) : "")),
  }));
  if (!selected || plot.answer().crowd) return outlines;
  const marker = { symbol: "circle-open", color: INK, size: 16 };
  return [
    ...outlines,
    {
      ...line(overlay.pairs(placed, selected).map(moved)),
      mode: "markers",
      marker,
      name: "Selected",
      showlegend: true,
    },
  ];
}

// All samples in one trace, so that near ones cover far ones. Without depth they are shuffled, so
// that no class covers another. As on screen, a crowd's selection stands in front of the faded rest.
function samples(traces) {
  const { crowd } = plot.answer();
  const selected = crowd && selection.mask();
  const at = (values, i) => (typeof values === "object" ? values[i] : values);
  const points = traces.flatMap(({ x, y, depth, customdata, marker }) =>
    Array.from(customdata, (sample, i) => ({
      x: x[i],
      y: y[i],
      color: at(marker.color, i),
      symbol: at(marker.symbol, i),
      far: depth?.[i] ?? painting.flatDepth(sample),
      opacity: selected && !selected[sample] ? FADED : 1,
    })),
  );
  points.sort((a, b) => a.opacity - b.opacity || b.far - a.far);
  const [x, y, color, symbol, opacity] = ["x", "y", "color", "symbol", "opacity"].map((field) =>
    points.map((point) => point[field]),
  );
  // The last trace has the colour bar, if there is one.
  const marker = { ...traces.at(-1)?.marker, color, symbol, opacity };
  return flat(x, y, { mode: "markers", marker: { ...marker, line: { ...marker.line, width: crowd ? 0 : 0.7 } } });
}

function keys(traces) {
  const key = (name, color, symbol) =>
    flat([null], [null], { mode: "markers", name, marker: { color, symbol }, showlegend: true });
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
  const drawn = plot.is3d()
    ? flattened({ data: shown, layout: figure.layout })
    : { data: shown, layout: byId("plot-2d").layout };
  const points = drawn.data.filter(({ customdata }) => customdata);
  const data = [...drawn.data.filter(({ customdata }) => !customdata), samples(points), ...keys(points), ...marks()];
  const layout = {
    ...drawn.layout,
    showlegend: true,
    legend: { x: 1, y: 1, itemsizing: "constant", title: { text: escaped(legend[0]?.origin?.[0]) } },
    margin: { ...drawn.layout.margin, t: 0, r: LEGEND_WIDTH },
  };
  const { clientWidth, clientHeight } = byId("stage");
  const size = { width: clientWidth + LEGEND_WIDTH, height: clientHeight - drawn.layout.margin.t };
  saveFigure({ data, layout, title, subtitle, ...size }, { name: `${question.view.method} ${name}`, format });
};
