// Shows those of Explore's controls that act on the plot, and holds κ to what its method can use.

import { actions } from "../common/actions.js";
import { read, set } from "../common/dash.js";
import { byId } from "../common/dom.js";
import { watch } from "../common/store.js";

/** Whether κ had to be lowered, in which case the controls report again.
 * @param {number} kappa @param {{most: number}} limit */
export function limitKappa(kappa, { most }) {
  if (kappa > most || read("kappa", "max") !== most) set("kappa", { max: most, value: Math.min(kappa, most) });
  return kappa > most;
}

/** @param {Record<string, any>} settings @param {{used: boolean, most: number, reason: string}} limit
 * @param {string | null} label */
export function arrange({ method, kappa, dims, colour, gene, overlays }, limit, label) {
  byId("controls").dataset.dims = dims;
  byId("kappa-controls").hidden = !limit.used && !overlays?.includes("graph");
  byId("kappa-limit").textContent = kappa === limit.most ? limit.reason : "";
  byId("loadings").hidden = method !== "pca";
  const back = colour === label ? "Back to class colours" : `Back to colours by ${colour}`;
  Object.assign(byId("gene-off"), { hidden: gene === null, textContent: colour ? back : "Stop colouring by gene" });
}

// Ellipses are drawn around classes, and colours by a gene or a number have none.
watch("plot", (plot) => {
  byId("controls").dataset.classes = String(Boolean(plot?.legend.some(({ origin }) => origin)));
});

actions.dropGeneColours = () => set("gene", { value: null });
