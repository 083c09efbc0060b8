// The eigenplot's legend: a name selects its samples, and its mark hides them.
eigenscope.legend = (() => {
  const { actions, byId, element } = eigenscope;
  const hidden = new Set();
  let entries = null;
  let lastDrawn = "";

  function row({ name, count, colour, symbol }, index) {
    const mark = element("button", `mark ${symbol}`);
    mark.style.setProperty("--colour", colour);
    mark.title = mark.ariaLabel = `${hidden.has(name) ? "Show" : "Hide"} ${name}`;
    const label = Object.assign(element("button", "name", name), { title: `Select ${name} (Shift adds, Alt subtracts)` });
    Object.assign(mark.dataset, { action: "hideClass", index });
    Object.assign(label.dataset, { action: "selectClass", index });
    const line = element("div", hidden.has(name) ? "hidden-class" : "");
    line.append(mark, label, element("span", "count", count.toLocaleString("en")));
    return line;
  }

  actions.hideClass = async ({ dataset: { index } }) => {
    if (!hidden.delete(entries[index].name)) hidden.add(entries[index].name);
    await eigenscope.redraw();
    byId("legend").querySelector(`.mark[data-index="${index}"]`).focus();
  };

  actions.selectClass = ({ dataset }, event) => {
    const { name, origin } = entries[dataset.index];
    const { figure, studySize } = eigenscope.plot.answer();
    const mask = new Uint8Array(studySize);
    for (const trace of figure.data) if (trace.legendgroup === name) trace.customdata?.forEach((sample) => (mask[sample] = 1));
    eigenscope.selection.choose(mask, origin, event.altKey ? "subtract" : event.shiftKey ? "add" : "lasso");
  };

  // Classes stay hidden while the colours are by the same column, and something is left to see.
  function keepHidden(next) {
    const column = (legend) => legend.find(({ origin }) => origin)?.origin[0];
    const still = next.filter(({ name }) => hidden.has(name));
    hidden.clear();
    if (column(next) === column(entries) && still.length < next.length) still.forEach(({ name }) => hidden.add(name));
  }

  return {
    hidden,
    // Stops hiding the classes that hold any of these samples, and says whether there were some.
    reveal(mask) {
      const traces = hidden.size ? eigenscope.plot.answer().figure.data : [];
      const holding = traces.filter(({ customdata }) => customdata?.some((sample) => mask[sample]));
      return holding.filter(({ legendgroup }) => hidden.delete(legendgroup)).length > 0;
    },
    show(next) {
      const kept = [eigenscope.view.all().hidden].flat();
      if (!entries) next.forEach(({ name }) => kept.includes(name) && hidden.add(name));
      else if (JSON.stringify(next) !== JSON.stringify(entries)) keepHidden(next);
      entries = next;
      eigenscope.view.update({ hidden: hidden.size ? [...hidden] : null });
      const drawn = JSON.stringify([entries, [...hidden]]);
      if (drawn !== lastDrawn) byId("legend").replaceChildren(...entries.map(row));
      lastDrawn = drawn;
    },
  };
})();
