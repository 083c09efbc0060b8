// Picking samples on a map (see dashboard/ui/sample_map.py), or by their names beside it.

import { actions } from "../common/actions.js";
import { set } from "../common/dash.js";
import { maskOf, pack } from "../selection/masks.js";

/** @param {number[]} samples */
const picking = (samples) => ({ mask: pack(maskOf(samples, samples.reduce((a, b) => Math.max(a, b)) + 1)) });

/** @typedef {{points: {customdata: number}[]} | null} Points */

/** The samples are those last picked, be it in this plot or in Explore.
 * @param {Points} lassoed @param {Points} clicked @param {{mask: string} | null} explored */
export function pick(lassoed, clicked, explored) {
  const source = dash_clientside.callback_context.triggered[0]?.prop_id.split(".")[1];
  /** @type {Record<string, Points>} */
  const event = { selectedData: lassoed, clickData: clicked };
  if (!(source in event)) return explored ? { mask: explored.mask, explore: true } : null;
  // Plotly also reports an empty selection when it redraws.
  const samples = event[source]?.points.map(({ customdata }) => customdata).filter(Number.isInteger) ?? [];
  return samples.length ? picking(samples) : dash_clientside.no_update;
}

/** @param {{rowId: string} | null} cell */
export const pickRow = (cell) => (cell ? picking([Number(cell.rowId)]) : dash_clientside.no_update);

actions.pickSamples = (button) => set(button.dataset.store, { data: picking(JSON.parse(button.dataset.samples)) });
