// Setting the shared κ and method from the Compare tab, and from the curve under Explore's slider.
import { actions } from "../common/actions.js";
import { read, set, triggeredBy } from "../common/dash.js";

const SMALLEST_KAPPA = 2;

actions.followAdvice = ({ dataset: { method, kappa } }) => {
  if (Number(kappa)) set("kappa", { value: Number(kappa) });
  set("method", { value: method });
  // The advice is about the picture of the first three axes.
  for (const [id, value] of Object.entries({ dims: 3, "axis-x": 1, "axis-y": 2, "axis-z": 3 })) set(id, { value });
  set("tab", { data: "explore" });
};

actions.pickKappa = (target, event) => {
  const { left, width } = target.getBoundingClientRect();
  const max = read("kappa", "max");
  set("kappa", { value: Math.round(SMALLEST_KAPPA + ((event.clientX - left) / width) * (max - SMALLEST_KAPPA)) });
};

/** @param {number | null} shown @param {number} shared */
export function syncKappa(shown, shared) {
  const { no_update } = dash_clientside;
  if (shown === shared) return no_update;
  // The list drops a κ that fewer samples no longer allow.
  if (!shown) return shared;
  if (!triggeredBy("compare-neighbours")) return shared;
  set("kappa", { value: shown });
  return no_update;
}

/** @param {{points: {x: number}[]} | null} click */
export function chooseKappa(click) {
  if (!click) return;
  set("kappa", { value: Math.max(click.points[0].x, SMALLEST_KAPPA) });
  // Dash ignores a click on the same point as the last one.
  set("compare-kappa-curves", { clickData: null });
}

/** @param {number} kappa @param {number} max */
export function markKappa(kappa, max) {
  const share = (kappa - SMALLEST_KAPPA) / Math.max(max - SMALLEST_KAPPA, 1);
  return { left: `${100 * share}%` };
}
