// Figures as SVG and PNG files, always on white.
(() => {
  const { actions, byId, plot, overlay } = eigenscope;
  const PNG_SCALE = 4;
  // Room for the title and for the legend, in pixels.
  const [TOP, RIGHT] = [84, 200];
  const TITLE_PLACE = { x: 0, y: 1, xanchor: "left", yanchor: "top", pad: { l: 20, t: 22 } };
  const [INK, MUTED, GRID] = ["#1e293b", "#64748b", "#d5dbe3"];

  function save({ data, layout }, { name, format }, { clientWidth: width, clientHeight: height }) {
    const white = { paper_bgcolor: "#fff", plot_bgcolor: "#fff" };
    const scale = format === "png" ? PNG_SCALE : 1;
    return Plotly.downloadImage({ data, layout: { ...layout, ...white } }, { filename: name, format, width, height, scale });
  }

  actions.saveFigure = (button) => {
    const figure = button.closest(".figure").querySelector(".js-plotly-plot");
    save(figure, button.dataset, figure);
  };

  const escaped = (text) => eigenscope.element("span", "", text).innerHTML;
  const flat = (x, y, settings) => ({ type: "scatter", x, y, showlegend: false, ...settings });
  const line = (corners, style) => flat(corners.map(([x]) => x), corners.map(([, y]) => y), { mode: "lines", line: style });

  // The three far walls of the scene's box, and the axes' names.
  function box(scene) {
    const { glplot, dataScale } = plot.scene();
    const corners = Array.from({ length: 8 }, (_, i) => [0, 1, 2].map((axis) => glplot.bounds[(i >> axis) & 1][axis] / dataScale[axis]));
    const { x, y, depth } = plot.project(Object.fromEntries(["x", "y", "z"].map((key, axis) => [key, corners.map((corner) => corner[axis])])));
    const nearest = depth.indexOf(Math.min(...depth));
    const edges = [0, 1, 2].map((axis) =>
      corners.map((_, i) => [i, i | (1 << axis)]).filter(([from, to]) => from !== to && from !== nearest && to !== nearest));
    const middle = (values, [from, to]) => (values[from] + values[to]) / 2;
    const names = edges.map((parallel, axis) => {
      const outward = (edge) => (axis === 2 ? -middle(x, edge) : middle(y, edge));
      const edge = parallel.reduce((best, each) => (outward(each) > outward(best) ? each : best));
      const textangle = (Math.atan((y[edge[1]] - y[edge[0]]) / (x[edge[1]] - x[edge[0]])) * 180) / Math.PI;
      const shift = axis === 2 ? { xshift: -14, textangle: -90 } : { yshift: -16, textangle };
      return { text: scene[`${"xyz"[axis]}axis`].title.text, x: middle(x, edge), y: middle(y, edge), showarrow: false, ...shift };
    });
    return { lines: edges.flat().map((edge) => line(edge.map((i) => [x[i], y[i]]), { color: GRID, width: 1.2 })), names };
  }

  // Plotly would save a 3D scene as a bitmap. Projecting it gives real shapes, turned as on screen.
  function projected({ data, layout }) {
    const { lines, names } = box(layout.scene);
    const traces = data.map(({ z, ...trace }) => {
      if (trace.type === "mesh3d") {
        const outline = line(overlay.silhouette({ ...trace, z }), { color: trace.color, width: 1 });
        return { ...outline, fill: "toself", fillcolor: `${trace.color}1a` };
      }
      const { x, y } = plot.project({ ...trace, z });
      const marker = trace.marker && { ...trace.marker, size: Math.min(10, Math.max(3, 26 / plot.points().x.length ** 0.2)) };
      return { ...trace, type: "scatter", x, y, ...(marker && { marker }) };
    });
    const { clientWidth, clientHeight } = byId("stage");
    const [xaxis, yaxis] = [[0, clientWidth], [clientHeight, 0]].map((range) => ({ range, visible: false }));
    return { data: [...lines, ...traces], layout: { font: layout.font, xaxis, yaxis, annotations: names, margin: { l: 0, r: 0, t: 0, b: 0 } } };
  }

  // The selection's rings and the groups' outlines, moved from pixels to the figure's own axes.
  function marks() {
    const [placed, selected, m] = [plot.onScreen(), eigenscope.selection.mask(), plot.transform()];
    const moved = ([x, y]) => (plot.is3d() ? [x, y] : [(x - m[12]) / m[0], (y - m[13]) / m[5]]);
    const outlines = overlay.outlines(placed).map(({ name, corners }) => ({
      ...line([...corners, corners[0]].map(moved), { color: MUTED, width: 1.2, dash: "dash" }),
      mode: "lines+text",
      textposition: "top center",
      text: corners.map((corner) => (corner === corners.reduce((a, b) => (b[1] < a[1] ? b : a)) ? escaped(name) : "")),
    }));
    if (!selected) return outlines;
    const marker = { symbol: "circle-open", color: INK, size: plot.answer().crowd ? 4 : 16 };
    return [...outlines, { ...line(overlay.pairs(placed, selected).map(moved)), mode: "markers", marker, name: "Selected", showlegend: true }];
  }

  const isHollow = ({ marker }) => Array.isArray(marker?.symbol) && marker.symbol.includes("circle-open");
  const key = (name, marker, more) => flat([null], [null], { mode: "markers", name, marker, showlegend: true, ...more });

  // Plotly's legend copies a trace's first point, which may be hollow, so such traces get keys of their own.
  function keyed(traces) {
    if (!traces.some(isHollow)) return traces;
    const classes = traces.filter(({ showlegend }) => showlegend).map(({ name, marker: { color, symbol } }) =>
      key(name, { color, symbol: [symbol].flat().find((shape) => shape !== "circle-open") ?? "circle" }));
    const hollow = key("Hollow: chose the genes", { color: MUTED, symbol: "circle-open" });
    return [...traces.map((trace) => ({ ...trace, showlegend: false })), ...classes, hollow];
  }

  function fileName(figureName) {
    const { options, value } = dash_component_api.getLayout("study").props;
    const study = options.find((option) => option.value === value).label.slice(0, 60);
    return `${study} ${plot.answer().question.view.method} ${figureName}`.match(/[\p{L}\p{N}]+/gu).join("-");
  }

  actions.saveEigenplot = (button) => {
    if (!plot.ready()) return;
    const { figure, title, subtitle } = plot.answer();
    const data = figure.data.filter(({ legendgroup }) => !eigenscope.legend.hidden.has(legendgroup));
    const drawn = plot.is3d() ? projected({ data, layout: figure.layout }) : { data, layout: byId("plot-2d").layout };
    const layout = {
      ...drawn.layout,
      title: { text: escaped(title), subtitle: { text: escaped(subtitle), font: { size: 12, color: MUTED } }, font: { size: 14 }, ...TITLE_PLACE },
      showlegend: true,
      legend: { x: 1, y: 1, itemsizing: "constant" },
      margin: { ...drawn.layout.margin, t: TOP, r: RIGHT },
    };
    const { clientWidth, clientHeight } = byId("stage");
    const file = { name: fileName(button.dataset.name), format: button.dataset.format };
    save({ data: [...keyed(drawn.data), ...marks()], layout }, file, { clientWidth: clientWidth + RIGHT, clientHeight: clientHeight + TOP });
  };
})();
