// Sends the samples that are ticked under "Edit labels" to dashboard/tabs/genes/labelling.py.
(() => {
  const { actions, byId } = eigenscope;

  // The ticks go at once, or samples ticked while this is saved would join them.
  async function relabel(label) {
    const grid = dash_ag_grid.getApi("genes-samples");
    const nodes = grid.getSelectedNodes();
    grid.deselectAll();
    const { error } = await eigenscope.edits.send("labels", { rows: nodes.map(({ id }) => Number(id)), label });
    if (error) grid.setNodesSelected({ nodes, newValue: true });
  }

  actions.labelTicked = () => relabel(byId("genes-class").value.trim());
  actions.unlabelTicked = () => relabel(null);
})();
