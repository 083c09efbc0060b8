// Feeds the table of genes from dashboard/tabs/genes/table.py, and repaints it while sliders move.

import { actions } from "../common/actions.js";
import { inputValues, set } from "../common/dash.js";
import { byId, element, within } from "../common/dom.js";
import { InOrder, LatestWins, post } from "../common/requests.js";
import { same, state, update } from "../common/store.js";
import { pause, Timer } from "../common/timing.js";
import { updateView } from "../shell/view.js";
import { connectGrid } from "../widgets/grids.js";

const QUIET_MS = 300;
const POLL_MS = 500;
const SLOW_MS = 600;
/** @type {Grid} */
let grid;
/** @type {Question} */
let question;
let narrowing = { search: "", pasted: "" };
let settled = false;
/** @type {number | null} */
let picked = null;
/** @type {Record<string, string>} */
const published = {};
const blocks = new InOrder();
const refreshes = new LatestWins(Infinity);
const [slow, resting] = [new Timer(), new Timer()];

// Dash reacts to every write, so only changes are written.
/** @param {string} id @param {unknown} value */
function publish(id, value, prop = "data") {
  const text = JSON.stringify(value);
  if (text !== published[id]) set(id, { [prop]: value });
  published[id] = text;
}

/** @param {Answer} answer */
function showAnswer({ error, busy, count, total, columns, lead, notes = [] }) {
  const nothing = count === 0 ? "No gene matches. Change the search, or choose Show all." : "";
  byId("genes-message").textContent = error ?? busy ?? nothing;
  byId("genes-lead").textContent = lead ?? "";
  byId("genes-notes").replaceChildren(...notes.map((/** @type {string} */ note) => element("li", "", note)));
  /** @param {number} value */
  const number = (value) => value.toLocaleString("en");
  const part = count < total ? `${number(count)} of ` : "";
  byId("genes-count").textContent = total ? `${part}${number(total)} genes` : "";
  byId("genes-footer").dataset.narrowed = String(Boolean(part));
  if (columns) publish("genes-grid", columns, "columnDefs");
}

/** @param {Block} block */
async function loadBlock({ startRow, sortModel, filterModel, successCallback }) {
  const asked = question;
  const query = { ...narrowing, sort: sortModel, filters: filterModel };
  if (!settled) slow.start(SLOW_MS, () => byId("genes-message").replaceChildren("Ranking…"));
  const answer = await post("genes/rows", { ...asked, query, settled, start: startRow });
  slow.stop();
  successCallback(answer.rows ?? [], answer.count ?? 0);
  if (blocks.pending > 1) return;
  if (answer.rows && grid.getDisplayedRowCount() !== answer.count) grid.setRowCount(answer.count, true);
  showAnswer(answer);
  publish("genes-query", query);
  update({ ranked: asked });
  if (asked === question) resting.start(settled ? POLL_MS : QUIET_MS, () => rest(answer));
}

// Once the controls are at rest, the figures follow, and the slower columns are fetched.
/** @param {Answer} answer */
function rest({ pending, busy }) {
  settled = true;
  if (!busy) publish("genes-settled", question);
  publish("genes-list", narrowing.pasted);
  if (pending || busy) refreshes.run(refresh);
}

async function refresh() {
  // A grid without rows has no block to refresh.
  if (grid.getDisplayedRowCount()) grid.refreshInfiniteCache();
  else grid.purgeInfiniteCache();
  await pause();
  await blocks.idle();
}

const colourExplore = () => set("genes-colouring", { data: { ...question, gene: picked ?? null } });

/** @param {GridCell} cell */
function pick({ data }) {
  if (!data) return;
  picked = data.gene;
  set("genes-gene", { data: picked });
  colourExplore();
  grid.forEachNode((node) => node.data && node.setData(node.data));
}

async function connect() {
  picked = state.view["genes-gene"];
  grid = await connectGrid("genes-grid", {
    rowClassRules: {
      "genes-top": ({ data }) => data?.top,
      "genes-picked": ({ data }) => data && data.gene === picked,
    },
    datasource: { getRows: (block) => blocks.run(() => loadBlock(block)) },
  });
  grid.addEventListener("cellClicked", pick);
  grid.addEventListener("cellKeyDown", (cell) => cell.event.key === "Enter" && pick(cell));
}

actions.showAllGenes = () => {
  grid.setFilterModel(null);
  updateView({ "genes-grid-filters": null });
  set("genes-search", { value: "" });
  set("genes-pasted", { value: "" });
};
actions.colourByGene = () => {
  colourExplore();
  set("tab", { data: "explore" });
};
actions.redrawLabels = () => set("genes-draw", { data: question.view["genes-draw"] + 1 });
actions.useTop = (button) => set("genes-top", { value: Number(button.dataset.top) });

document.addEventListener("click", (event) => {
  const list = byId("genes-paste");
  if (list?.open && !within(event, "#genes-paste")) list.open = false;
});

/** @param {Scope} scope @param {any[]} rest */
function followControls(scope, ...rest) {
  const [search, pasted, page] = rest.slice(-3);
  const view = inputValues(1, -2);
  const first = !question;
  const next = { search: search ?? "", pasted: pasted ?? "" };
  if (grid && !same(next, narrowing) && grid.getDisplayedRowCount()) {
    grid.ensureIndexVisible(0);
  }
  narrowing = next;
  if (!same({ scope, view, page }, question)) {
    question = { scope, view, page };
    settled = false;
  }
  resting.stop();
  updateView({ ...view, "genes-search": search || null, "genes-pasted": pasted || null });
  if (first) connect();
  else if (grid) refreshes.run(refresh);
  return question;
}

export { followControls as update };
