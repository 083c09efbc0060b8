// Feeds the table of differences from dashboard/tabs/genes/differences/table.py.

import { actions } from "../common/actions.js";
import { inputValues, read, set } from "../common/dash.js";
import { byId } from "../common/dom.js";
import { InOrder, post } from "../common/requests.js";
import { same } from "../common/store.js";
import { connectGrid } from "../widgets/grids.js";

/** @type {Grid} */
let grid;
/** @type {{question: object, narrowing: View} | null} */
let listed = null;
/** @type {object[] | null} */
let shownColumns = null;
const blocks = new InOrder();

/** @param {number} count */
const countText = (count) =>
  count ? `${count.toLocaleString("en")} gene${count === 1 ? "" : "s"}` : "No gene matches.";

/** @param {Block} block */
async function loadBlock({ startRow, sortModel, successCallback }) {
  // Why a design cannot be tested is said above the table, which is then hidden.
  const {
    rows = [],
    count = 0,
    columns,
  } = await post("genes/differences", { ...listed, sort: sortModel, start: startRow });
  successCallback(rows, count);
  if (blocks.pending > 1) return;
  if (grid.getDisplayedRowCount() !== count) grid.setRowCount(count, true);
  byId("differences-count").textContent = countText(count);
  if (columns && !same(columns, shownColumns)) set("differences-grid", { columnDefs: columns });
  shownColumns = columns ?? shownColumns;
}

/** @param {number} [gene] */
function pick(gene) {
  if (gene === undefined) return;
  set("differences-gene", { data: gene });
  grid?.forEachNode((node) => node.data && node.setData(node.data));
}

async function connect() {
  grid = await connectGrid("differences-grid", {
    rowClassRules: { "genes-picked": ({ data }) => data && data.gene === read("differences-gene") },
    datasource: { getRows: (block) => blocks.run(() => loadBlock(block)) },
  });
  grid.addEventListener("cellClicked", ({ data }) => pick(data?.gene));
  grid.addEventListener("cellKeyDown", ({ data, event }) => event.key === "Enter" && pick(data?.gene));
}

/** @param {object | null} question */
export function list(question) {
  if (!question) return dash_clientside.no_update;
  const first = listed === null;
  listed = { question, narrowing: inputValues(1) };
  if (first) connect();
  else if (grid) {
    if (grid.getDisplayedRowCount()) grid.ensureIndexVisible(0);
    grid.purgeInfiniteCache();
  }
  return listed;
}

/** @param {{points: {customdata?: number}[]} | null} click */
export const pickPoint = (click) => pick(click?.points[0].customdata);

actions.adjustFor = ({ dataset }) => {
  const chosen = read("differences-covariates", "value") ?? [];
  set("differences-covariates", { value: [...new Set([...chosen, dataset.column])] });
};
