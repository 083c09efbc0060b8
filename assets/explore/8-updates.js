// Keeps the eigenplot in step with its controls (see dashboard/tabs/explore/routes.py).
(() => {
  const { byId, element, set } = eigenscope;
  // A request this slow is abandoned for a newer one; quicker ones are painted on the way.
  const PATIENCE_MS = 700;
  const QUIET_MS = 250;
  let inFlight = null;
  let lastAsked = "";
  let lastLabel;
  let whenQuiet = null;

  function showState(state, sentence = "") {
    byId("stage").dataset.state = state;
    byId("plot-message").textContent = sentence;
  }

  async function show(answer) {
    const { plot, legend, overlay, selection, thumbnails } = eigenscope;
    legend.show(answer.legend);
    await plot.draw(answer, legend.hidden);
    const shown = new Uint8Array(answer.studySize);
    plot.points().samples.forEach((sample) => (shown[sample] = 1));
    selection.restrictTo(shown);
    overlay.repaint();
    thumbnails.show(answer.question);
    byId("plot-title").textContent = answer.title;
    byId("plot-subtitle").textContent = answer.subtitle;
    byId("plot-notes").replaceChildren(...answer.notes.map((note) => element("li", "", note)));
  }

  eigenscope.redraw = () => eigenscope.plot.ready() && byId("stage").clientWidth && show(eigenscope.plot.answer());

  // The picture on the screen, whose orientation the new one may keep.
  function before() {
    const shown = eigenscope.plot.answer();
    return shown && { ...shown.question.view, flip: shown.flip, source: shown.source };
  }

  async function fetchPlot(question, superseded) {
    const slow = setTimeout(() => showState("busy", "Computing…"), 300);
    inFlight = { control: new AbortController(), since: performance.now() };
    const { signal } = inFlight.control;
    const impatience = setInterval(() => superseded() && performance.now() - inFlight.since > PATIENCE_MS && inFlight.control.abort(), 100);
    let answer;
    do {
      answer = await eigenscope.post("explore/plot", { ...question, before: before() }, { signal });
      if (answer.busy) showState("busy", answer.busy);
    } while (answer.busy && !superseded());
    clearTimeout(slow);
    clearInterval(impatience);
    return signal.aborted || answer.busy ? null : answer;
  }

  const request = eigenscope.newestOnly(async (question, superseded) => {
    const answer = await fetchPlot(question, superseded);
    if (!answer) return;
    if (answer.error) return showState("failed", answer.error);
    const { view } = question;
    // A 2D zoom holds while these stay the same.
    const frame = [answer.source, view["axis-x"], view["axis-y"]].join();
    await show({ ...answer, question, frame });
    showState("painted");
    eigenscope.view.update({ flip: answer.flip.length ? answer.flip : null });
    document.dispatchEvent(new CustomEvent("eigenscope:painted", { detail: question }));
    if (superseded()) return;
    whenQuiet = setTimeout(() => {
      eigenscope.thumbnails.load(question);
      for (const [id, data] of [["painted", true], ["painted-method", view.method]]) {
        if (eigenscope.read(id) !== data) set(id, { data });
      }
    }, QUIET_MS);
  });

  function watchSize() {
    let size = null;
    new ResizeObserver(([{ contentRect: { width, height } }]) => {
      if (size && width && size !== `${width} ${height}`) eigenscope.redraw();
      if (width) size = `${width} ${height}`;
    }).observe(byId("stage"));
    document.addEventListener("eigenscope:theme", eigenscope.redraw);
  }

  dash_clientside.explore = {
    update(scope, tab, ...rest) {
      const [initial, page] = rest.slice(-2);
      const inputs = dash_clientside.callback_context.inputs_list.slice(2);
      const settings = Object.fromEntries(inputs.map(({ id, value }) => [id, value ?? null]));
      eigenscope.view.start(initial);
      if (settings.dims !== eigenscope.view.all().dims || !byId("stage").dataset.tool) {
        eigenscope.chooseTool(settings.dims === 3 ? "move" : "lasso");
      }
      eigenscope.view.update(settings);
      const asked = JSON.stringify([scope, settings]);
      if (tab !== "explore" || asked === lastAsked) return;
      if (!lastAsked) watchSize();
      const flip = lastAsked ? [] : initial.flip;
      lastAsked = asked;
      byId("controls").dataset.dims = settings.dims;
      clearTimeout(whenQuiet);
      request({ scope, page, view: { ...settings, flip } });
    },

    // A new label column takes over the colours, and choosing a column ends colouring by a gene.
    followLabel(colour, options, { label }) {
      const named = eigenscope.underNewName("colour", colour);
      const triggers = dash_clientside.callback_context.triggered.map(({ prop_id }) => prop_id);
      if (triggers.includes("colour.value")) set("gene", { value: null });
      if (lastLabel !== undefined && label !== lastLabel) {
        set("gene", { value: null });
        set("colour", { value: label ?? "" });
      } else if (colour === null) set("colour", { value: named });
      lastLabel = label;
    },
  };
})();
