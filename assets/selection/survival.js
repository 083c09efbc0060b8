// Sends the columns chosen beside the survival curves (see dashboard/tabs/explore/selection/pages/survival_reading.py).
dash_clientside.survival = {
  choose(time, last_seen, event, shown) {
    const { triggered } = dash_clientside.callback_context;
    for (const [part, value] of Object.entries({ time, last_seen, event })) {
      // Showing a new reading sets the dropdowns too, but to what `shown` says.
      if (!value || value === shown[part] || !triggered.some(({ prop_id }) => prop_id === `survival-${part}.value`)) continue;
      eigenscope.set("survival-shown", { data: { ...shown, [part]: value } });
      eigenscope.edits.send("survival", { part, value, address: eigenscope.read("survival-address") });
    }
  },
};
