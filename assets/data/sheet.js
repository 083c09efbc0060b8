// Feeds the sample sheet's grid from dashboard/tabs/data/sheet_grid.py, and saves what is typed in it.
(() => {
  const { set } = eigenscope;
  let grid = null;
  let question = null;
  // The newest revision that the rows account for.
  let revision = 0;
  let columns = null;
  let saving = null;
  let newest = 0;

  async function getRows({ startRow, endRow, sortModel, successCallback, failCallback }) {
    const serial = ++newest;
    let answer, awaited;
    // Rows that were read before an edit would take it off the screen.
    do {
      await (awaited = saving);
      answer = await eigenscope.post("data/rows", { ...question, sort: sortModel, start: startRow, end: endRow });
    } while (awaited !== saving);
    if (answer.error) {
      eigenscope.toast(answer.error, "error");
      return failCallback();
    }
    successCallback(answer.rows, answer.count);
    if (serial !== newest) return;
    if (grid.getDisplayedRowCount() !== answer.count) grid.setRowCount(answer.count, true);
    set("data-fill", { children: answer.fill });
    if (JSON.stringify(answer.columns) !== columns) set("data-grid", { columnDefs: answer.columns });
    columns = JSON.stringify(answer.columns);
  }

  // The rows are not fetched again: under a search or an order they would move beneath the cursor.
  async function saveCell({ node, data, colDef: { field, headerName }, oldValue, newValue }) {
    data.stored = { [field]: oldValue, ...data.stored };
    saving = eigenscope.edits.send("cell", { column: headerName, row: data.row, text: newValue ?? "" });
    const answer = await saving;
    if (answer.revision === revision + 1) revision++;
    if (!answer.error) data.stored[field] = answer.reply.text;
    if (data[field] !== newValue || data[field] === data.stored[field]) return;
    data[field] = data.stored[field];
    grid.refreshCells({ rowNodes: [node], columns: [field] });
  }

  async function connect() {
    grid = await eigenscope.connectGrid("data-grid", { datasource: { getRows } });
    grid.addEventListener("cellValueChanged", saveCell);
  }

  function reload(searched) {
    const hasRows = grid.getDisplayedRowCount() > 0;
    if (searched && hasRows) grid.ensureIndexVisible(0);
    // A grid without rows has no block to refresh.
    if (searched || !hasRows) grid.purgeInfiniteCache();
    else grid.refreshInfiniteCache();
  }

  dash_clientside.sheet = {
    update(scope, search) {
      const before = question;
      question = { study: scope.study, search: search ?? "" };
      eigenscope.view.update({ "data-search": search || null });
      const searched = question.search !== before?.search;
      if (!before) connect();
      else if (grid && (searched || scope.revision > revision)) reload(searched);
      revision = Math.max(revision, scope.revision);
      return question;
    },
  };
})();
