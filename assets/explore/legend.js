// The eigenplot's legend: a name selects its samples, and its mark hides them.

import { actions } from "../common/actions.js";
import { byId, element } from "../common/dom.js";
import { same, state, update } from "../common/store.js";
import { maskOf } from "../selection/masks.js";
import * as selection from "../selection/selection.js";
import { updateView } from "../shell/view.js";

/** @type {LegendEntry[] | null} */
let entries = null;
let lastDrawn = "";

/** @param {string} name */
export const isHidden = (name) => state.hiddenClasses.includes(name);
/** @param {string[]} names */
const unhide = (names) => update({ hiddenClasses: state.hiddenClasses.filter((name) => !names.includes(name)) });

/** @param {LegendEntry} entry @param {number} index */
function row({ name, count, colour, symbol }, index) {
  const mark = element("button", `mark ${symbol}`);
  mark.style.setProperty("--colour", colour);
  mark.title = mark.ariaLabel = `${isHidden(name) ? "Show" : "Hide"} ${name}`;
  const label = element("button", "name", name);
  label.title = isHidden(name) ? mark.title : `Select ${name} (Shift adds, Alt subtracts)`;
  Object.assign(mark.dataset, { action: "hideClass", index });
  Object.assign(label.dataset, { action: isHidden(name) ? "hideClass" : "selectClass", index });
  const line = element("div", isHidden(name) ? "hidden-class" : "");
  line.append(mark, label, element("span", "count", count.toLocaleString("en")));
  return line;
}

/** @param {number} index */
export function toggle(index) {
  const name = String(entries?.[index].name);
  if (isHidden(name)) unhide([name]);
  else update({ hiddenClasses: [...state.hiddenClasses, name] });
}

actions.selectClass = ({ dataset }, event) => {
  if (!state.plot) return;
  const { figure, studySize, legend } = state.plot;
  const { name, origin } = legend[dataset.index];
  const samples = figure.data.flatMap((trace) => (trace.legendgroup === name ? [...(trace.customdata ?? [])] : []));
  selection.choose(maskOf(samples, studySize), origin, selection.modifiedBy(event));
};

/** Stops hiding the classes that hold any of these samples, and says whether there were some.
 * @param {Uint8Array} mask */
export function reveal(mask) {
  const hidden = state.plot?.figure.data.filter(({ legendgroup }) => isHidden(legendgroup)) ?? [];
  const holding = hidden.filter(({ customdata }) => customdata?.some((sample) => mask[sample]));
  unhide(holding.map(({ legendgroup }) => legendgroup));
  return holding.length > 0;
}

// Classes stay hidden while the colours are by the same column, and something is left to see.
/** @param {LegendEntry[]} next */
function stillHidden(next) {
  const names = next.map(({ name }) => name);
  if (!entries) return names.filter((name) => [state.view.hidden].flat().includes(name));
  if (same(next, entries)) return state.hiddenClasses;
  /** @param {LegendEntry[]} legend */
  const column = (legend) => legend.find(({ origin }) => origin)?.origin?.[0];
  return column(next) === column(entries) && !names.every(isHidden) ? names.filter(isHidden) : [];
}

/** @param {LegendEntry[]} next */
export function show(next) {
  const hiddenClasses = stillHidden(next);
  entries = next;
  update({ hiddenClasses });
  updateView({ hidden: hiddenClasses.length ? hiddenClasses : null });
  const drawn = JSON.stringify([entries, hiddenClasses]);
  if (drawn !== lastDrawn) byId("legend").replaceChildren(...entries.map(row));
  lastDrawn = drawn;
}

export function clear() {
  byId("legend").replaceChildren();
  lastDrawn = "";
}
