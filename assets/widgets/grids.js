// Hands an AG Grid its rows from a script, and keeps its order and filters in the address bar.
import { same, state } from "../common/store.js";
import { pause } from "../common/timing.js";
import { updateView } from "../shell/view.js";

/** @param {string} id
 * @param {{datasource: {getRows(block: Block): unknown}, rowClassRules?: Record<string, (cell: GridCell) => unknown>}} options */
export async function connectGrid(id, options) {
  const grid = await dash_ag_grid.getApiAsync(id);
  /** @type {() => {colId: string, sort: string}[] | undefined} */
  const rules = () => grid.getState().sort?.sortModel;
  const sortOf = () => rules()?.map(({ colId, sort }) => ({ colId, sort })) ?? null;
  const filtersOf = () => (grid.isAnyFilterPresent() ? grid.getFilterModel() : null);

  // Columns come and go with the settings, and take their order and filter with them.
  function restore() {
    const { [`${id}-sort`]: sort, [`${id}-filters`]: filters } = state.view;
    if (Array.isArray(sort) && !same(sort, sortOf())) {
      grid.applyColumnState({ state: sort.map((rule, sortIndex) => ({ ...rule, sortIndex })) });
    }
    const known = Object.entries(filters ?? {}).filter(([column]) => grid.getColumn(column));
    if (known.length && !same(filters, filtersOf())) grid.setFilterModel(Object.fromEntries(known));
  }

  // Dash's wrapper sets a source of its own as the grid starts; ours must come after it.
  await pause();
  grid.updateGridOptions(options);
  restore();
  grid.addEventListener("newColumnsLoaded", restore);
  grid.addEventListener(
    "sortChanged",
    ({ source }) => source === "uiColumnSorted" && updateView({ [`${id}-sort`]: sortOf() }),
  );
  grid.addEventListener(
    "filterChanged",
    ({ source }) => source === "columnFilter" && updateView({ [`${id}-filters`]: filtersOf() }),
  );
  return grid;
}
