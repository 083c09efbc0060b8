// Feeds the sample sheet's grid from dashboard/tabs/data/sheet_grid.py, and saves what is typed in it.

import { set } from "../common/dash.js";
import { InOrder, post } from "../common/requests.js";
import { toast } from "../common/store.js";
import { sendEdit } from "../edits/queue.js";
import { updateView } from "../shell/view.js";
import { connectGrid } from "../widgets/grids.js";

/** @type {Grid} */
let grid;
/** @type {{study: string, search: string} | null} */
let question = null;
// The newest revision that the rows account for.
let revision = 0;
/** @type {string | null} */
let columns = null;
/** @type {Promise<Answer> | null} */
let saving = null;
const blocks = new InOrder();

/** @param {Block} block */
async function loadBlock({ startRow, endRow, sortModel, successCallback }) {
  let answer, awaited;
  // Rows that were read before an edit would take it off the screen.
  do {
    awaited = saving;
    await awaited;
    answer = await post("data/rows", { ...question, sort: sortModel, start: startRow, end: endRow });
  } while (awaited !== saving);
  successCallback(answer.rows ?? [], answer.count ?? 0);
  if (answer.error) return toast(answer.error, "error");
  if (blocks.pending > 1) return;
  if (grid.getDisplayedRowCount() !== answer.count) grid.setRowCount(answer.count, true);
  set("data-fill", { children: answer.fill });
  if (JSON.stringify(answer.columns) !== columns) set("data-grid", { columnDefs: answer.columns });
  columns = JSON.stringify(answer.columns);
}

// The rows are not fetched again: under a search or an order they would move beneath the cursor.
/** @param {GridCell} cell */
async function saveCell({ node, data, colDef: { field, headerName }, oldValue, newValue }) {
  if (!data) return;
  data.stored = { [field]: oldValue, ...data.stored };
  saving = sendEdit("cell", { column: headerName, row: data.row, text: newValue ?? "" });
  const answer = await saving;
  if (answer.revision === revision + 1) revision++;
  if (!answer.error) data.stored[field] = answer.reply.text;
  if (data[field] !== newValue || data[field] === data.stored[field]) return;
  data[field] = data.stored[field];
  grid.refreshCells({ rowNodes: [node], columns: [field] });
}

async function connect() {
  grid = await connectGrid("data-grid", { datasource: { getRows: (block) => blocks.run(() => loadBlock(block)) } });
  grid.addEventListener("cellValueChanged", saveCell);
}

/** @param {boolean} searched */
function reload(searched) {
  const hasRows = grid.getDisplayedRowCount() > 0;
  if (searched && hasRows) grid.ensureIndexVisible(0);
  // A grid without rows has no block to refresh.
  if (searched || !hasRows) grid.purgeInfiniteCache();
  else grid.refreshInfiniteCache();
}

/** @param {Scope} scope @param {string | null} search */
export function update(scope, search) {
  const before = question;
  question = { study: scope.study, search: search ?? "" };
  updateView({ "data-search": search || null });
  const searched = question.search !== before?.search;
  if (!before) connect();
  else if (grid && (searched || scope.revision > revision)) reload(searched);
  revision = Math.max(revision, scope.revision);
  return question;
}
