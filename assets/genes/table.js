// Feeds the table of genes from dashboard/tabs/genes/table.py, and repaints it while sliders move.
(() => {
  const { actions, byId, element, set } = eigenscope;
  const QUIET_MS = 300;
  const POLL_MS = 500;
  const SLOW_MS = 600;
  let grid = null;
  let question = null;
  let answered = null;
  let narrowing = { search: "", pasted: "" };
  let settled = false;
  let timer = null;
  let picked = null;
  let newest = 0;
  const published = {};
  const loading = new Set();

  // Dash reacts to every write, so only changes are written.
  function publish(id, value, prop = "data") {
    const text = JSON.stringify(value);
    if (text !== published[id]) set(id, { [prop]: value });
    published[id] = text;
  }

  function showAnswer({ error, busy, count, total, columns, lead, notes = [] }) {
    const nothing = count === 0 ? "No gene matches. Change the search, or choose Show all." : "";
    byId("genes-message").textContent = error ?? busy ?? nothing;
    byId("genes-lead").textContent = lead ?? "";
    byId("genes-notes").replaceChildren(...notes.map((note) => element("li", "", note)));
    const number = (value) => value.toLocaleString("en");
    const part = count < total ? `${number(count)} of ` : "";
    byId("genes-count").textContent = total ? `${part}${number(total)} genes` : "";
    byId("genes-footer").dataset.narrowed = Boolean(part);
    if (columns) publish("genes-grid", columns, "columnDefs");
  }

  async function loadBlock({ startRow, sortModel, filterModel, successCallback }) {
    const asked = question;
    const serial = ++newest;
    const query = { ...narrowing, sort: sortModel, filters: filterModel };
    const slow = settled ? null : setTimeout(() => (byId("genes-message").textContent = "Ranking…"), SLOW_MS);
    const answer = await eigenscope.post("genes/rows", { ...asked, query, settled, start: startRow });
    clearTimeout(slow);
    successCallback(answer.rows ?? [], answer.count ?? 0);
    if (serial !== newest) return;
    if (answer.rows && grid.getDisplayedRowCount() !== answer.count) grid.setRowCount(answer.count, true);
    showAnswer(answer);
    publish("genes-query", query);
    if (asked !== answered) document.dispatchEvent(new Event("eigenscope:ranked"));
    answered = asked;
    if (asked !== question) return;
    clearTimeout(timer);
    timer = setTimeout(() => rest(answer), settled ? POLL_MS : QUIET_MS);
  }

  // Once the controls are at rest, the figures follow, and the slower columns are fetched.
  function rest({ pending, busy }) {
    settled = true;
    if (!busy) publish("genes-settled", question);
    publish("genes-list", narrowing.pasted);
    if (pending || busy) refresh();
  }

  const refresh = eigenscope.newestOnly(async () => {
    // A grid without rows has no block to refresh.
    if (grid.getDisplayedRowCount()) grid.refreshInfiniteCache();
    else grid.purgeInfiniteCache();
    await new Promise((resolve) => setTimeout(resolve));
    await Promise.all(loading);
  });

  const colourExplore = () => set("genes-colouring", { data: { ...question, gene: picked ?? null } });

  function pick({ data }) {
    if (!data) return;
    picked = data.gene;
    set("genes-gene", { data: picked });
    colourExplore();
    grid.forEachNode((node) => node.data && node.setData(node.data));
  }

  async function connect() {
    picked = eigenscope.view.all()["genes-gene"];
    grid = await eigenscope.connectGrid("genes-grid", {
      rowClassRules: {
        "genes-top": ({ data }) => data?.top,
        "genes-picked": ({ data }) => data && data.gene === picked,
      },
      datasource: {
        getRows(request) {
          const block = loadBlock(request).finally(() => loading.delete(block));
          loading.add(block);
        },
      },
    });
    grid.addEventListener("cellClicked", pick);
    grid.addEventListener("cellKeyDown", (cell) => cell.event.key === "Enter" && pick(cell));
  }

  actions.showAllGenes = () => {
    grid.setFilterModel(null);
    eigenscope.view.update({ "genes-grid-filters": null });
    set("genes-search", { value: "" });
    set("genes-pasted", { value: "" });
  };
  actions.colourByGene = () => {
    colourExplore();
    set("tab", { data: "explore" });
  };
  actions.redrawLabels = () => set("genes-draw", { data: question.view["genes-draw"] + 1 });
  actions.useTop = (button) => set("genes-top", { value: Number(button.dataset.top) });

  document.addEventListener("click", ({ target }) => {
    const list = byId("genes-paste");
    if (list?.open && !list.contains(target)) list.open = false;
  });

  dash_clientside.genes = {
    update(scope, ...rest) {
      const [search, pasted, page] = rest.slice(-3);
      const inputs = dash_clientside.callback_context.inputs_list.slice(1, -2);
      const view = Object.fromEntries(inputs.map(({ id, value }) => [id, value]));
      const first = question === null;
      const next = { search: search ?? "", pasted: pasted ?? "" };
      if (grid && JSON.stringify(next) !== JSON.stringify(narrowing) && grid.getDisplayedRowCount()) {
        grid.ensureIndexVisible(0);
      }
      narrowing = next;
      if (JSON.stringify({ scope, view, page }) !== JSON.stringify(question)) {
        question = { scope, view, page };
        settled = false;
      }
      clearTimeout(timer);
      eigenscope.view.update({ ...view, "genes-search": search || null, "genes-pasted": pasted || null });
      if (first) connect();
      else if (grid) refresh();
      return question;
    },
  };
})();
