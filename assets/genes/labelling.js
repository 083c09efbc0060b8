// Sends the samples that are ticked under "Edit labels" to dashboard/tabs/genes/labelling.py.

import { actions } from "../common/actions.js";
import { byId } from "../common/dom.js";
import { sendEdit } from "../edits/queue.js";

// The ticks go at once, or samples ticked while this is saved would join them.
/** @param {string | null} label */
async function relabel(label) {
  const grid = dash_ag_grid.getApi("genes-samples");
  const nodes = grid.getSelectedNodes();
  grid.deselectAll();
  const { error } = await sendEdit("labels", { rows: nodes.map(({ id }) => Number(id)), label });
  if (error) grid.setNodesSelected({ nodes, newValue: true });
}

actions.labelTicked = () => relabel(byId("genes-class").value.trim());
actions.unlabelTicked = () => relabel(null);
