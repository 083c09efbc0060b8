// The mouse over the plot: the lasso, in 2D and in the turned 3D scene, and a crowd's hover.
(() => {
  const { actions, byId, plot, overlay, tip } = eigenscope;
  const SMALLEST_LASSO = 4;
  const HOVER_REACH = 6;

  const place = (event) => {
    const { left, top } = byId("stage").getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const overPlot = (event) => event.target.closest?.("#plot-3d, #plot-2d") && plot.ready();

  // Even-odd rule, on the exact path. Edges are filed by pixel row, so a point meets only a few.
  function samplesInside(path) {
    const { x, y, samples } = plot.onScreen();
    const edgesByRow = new Map();
    path.forEach((from, i) => {
      const to = path[(i + 1) % path.length];
      for (let row = Math.floor(Math.min(from[1], to[1])); row <= Math.max(from[1], to[1]); row++) {
        if (!edgesByRow.has(row)) edgesByRow.set(row, []);
        edgesByRow.get(row).push([...from, ...to]);
      }
    });
    const mask = new Uint8Array(plot.answer().studySize);
    samples.forEach((sample, i) => {
      for (const [ax, ay, bx, by] of edgesByRow.get(Math.floor(y[i])) ?? []) {
        if (ay > y[i] !== by > y[i] && x[i] < ax + ((bx - ax) * (y[i] - ay)) / (by - ay)) mask[sample] ^= 1;
      }
    });
    return mask;
  }

  eigenscope.chooseTool = (tool) => {
    byId("stage").dataset.tool = tool;
    for (const button of document.querySelectorAll("#toolbar [data-tool]")) button.ariaPressed = button.dataset.tool === tool;
  };
  actions.chooseTool = (button) => eigenscope.chooseTool(button.dataset.tool);

  function drawLasso(start, how) {
    const path = [place(start)];
    const drawing = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { capture: true, signal: drawing.signal });
    const end = () => (drawing.abort(), overlay.showLasso(null));
    on("pointermove", (event) => {
      const steps = event.getCoalescedEvents?.() ?? [];
      path.push(...(steps.length ? steps : [event]).map(place));
      overlay.showLasso(path);
    });
    on("pointerup", () => {
      end();
      const reach = Math.max(...path.map(([x, y]) => Math.hypot(x - path[0][0], y - path[0][1])));
      if (reach >= SMALLEST_LASSO) eigenscope.selection.choose(samplesInside(path), null, how);
    });
    on("pointercancel", end);
    on("keydown", ({ key }) => key === "Escape" && end());
  }

  // The camera glides on for a moment, which a refresh does not wait for.
  let gliding = null;
  function saveCamera() {
    gliding = null;
    plot.saveCamera();
  }
  function saveCameraSoon() {
    clearTimeout(gliding);
    gliding = setTimeout(saveCamera, 150);
  }
  addEventListener("wheel", (event) => overPlot(event) && saveCameraSoon(), { capture: true, passive: true });
  addEventListener("beforeunload", () => gliding !== null && saveCamera());

  addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !overPlot(event)) return;
    const how = event.altKey ? "subtract" : event.shiftKey ? "add" : byId("stage").dataset.tool;
    if (how === "move") return addEventListener("pointerup", saveCameraSoon, { once: true });
    // This also withholds the mouse events that would turn the scene.
    event.preventDefault();
    event.stopPropagation();
    drawLasso(event, how);
  }, true);

  // Plotly turns the scene on touch events, which the above does not withhold.
  for (const type of ["touchstart", "touchmove"]) {
    addEventListener(type, (event) => overPlot(event) && byId("stage").dataset.tool !== "move" && event.stopPropagation(), true);
  }

  let resting = null;
  const onceAtRest = (action) => (clearTimeout(resting), (resting = setTimeout(action, 150)));

  addEventListener("pointermove", (event) => {
    if (!overPlot(event) || !plot.answer().crowd) return;
    tip.hide();
    if (event.buttons) return;
    onceAtRest(async () => {
      const [[across, down], { x, y, samples }] = [place(event), plot.onScreen()];
      let [nearest, reach] = [-1, HOVER_REACH];
      samples.forEach((sample, i) => {
        const distance = Math.hypot(x[i] - across, y[i] - down);
        if (distance < reach) [nearest, reach] = [sample, distance];
      });
      if (nearest < 0) return;
      const { lines } = await eigenscope.post("explore/sample", { ...plot.answer().question, sample: nearest });
      if (lines) tip.show(lines.join("\n"), event.clientX + 12, event.clientY);
    });
  }, true);
})();
