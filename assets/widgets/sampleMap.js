// Picking samples on a map (see dashboard/ui/sample_map.py), or by their names beside it.

import { actions } from "../common/actions.js";
import { numbers, range } from "../common/arrays.js";
import { set } from "../common/dash.js";
import { samplesInside } from "../explore/geometry.js";
import { maskOf, pack } from "../selection/masks.js";

/** @param {number[]} samples */
const picking = (samples) => ({ mask: pack(maskOf(samples, samples.reduce((a, b) => Math.max(a, b)) + 1)) });

/** @typedef {{x: number[], y: number[]}} Outline */
/** @typedef {{points: {customdata: number}[], lassoPoints?: Outline} | null} Points */
/** @typedef {Record<string, {dtype: string, bdata: string}>} Crowd */

const PIXELS = 1000;

/** Few of a crowd are points to Plotly, so the lasso is laid over them all (see figures/class_map.py).
 * @param {Outline} outline @param {Crowd} crowd */
function caught(outline, crowd) {
  const [[across, x], [up, y]] = /** @type {const} */ (["x", "y"]).map((axis) => {
    const [low, high] = range(outline[axis]);
    return [outline[axis], numbers(crowd[axis])].map((values) =>
      Float32Array.from(values, (value) => (PIXELS * (value - low)) / (high - low)),
    );
  });
  const path = Array.from(across, (place, i) => [place, up[i]]);
  const samples = Int32Array.from(numbers(crowd.samples));
  const mask = samplesInside(path, { x, y, samples }, range(samples)[1] + 1);
  return mask.includes(1) ? { mask: pack(mask) } : dash_clientside.no_update;
}

/** The samples are those last picked, be it in this plot or in Explore.
 * @param {Points} lassoed @param {Points} clicked @param {{mask: string} | null} explored
 * @param {{layout?: {meta?: Crowd}}} [figure] */
export function pick(lassoed, clicked, explored, figure) {
  const source = dash_clientside.callback_context.triggered[0]?.prop_id.split(".")[1];
  /** @type {Record<string, Points>} */
  const event = { selectedData: lassoed, clickData: clicked };
  if (!(source in event)) return explored ? { mask: explored.mask, explore: true } : null;
  const [outline, crowd] = [event[source]?.lassoPoints, figure?.layout?.meta];
  if (outline && crowd) return caught(outline, crowd);
  // Plotly also reports an empty selection when it redraws.
  const samples = event[source]?.points.map(({ customdata }) => customdata).filter(Number.isInteger) ?? [];
  return samples.length ? picking(samples) : dash_clientside.no_update;
}

/** @param {{rowId: string} | null} cell */
export const pickRow = (cell) => (cell ? picking([Number(cell.rowId)]) : dash_clientside.no_update);

actions.pickSamples = (button) => set(button.dataset.store, { data: picking(JSON.parse(button.dataset.samples)) });
