// Setting the shared κ and method from the Compare tab, and from the curve under Explore's slider.
(() => {
  const { actions, set } = eigenscope;
  const SMALLEST_KAPPA = 2;

  actions.followAdvice = ({ dataset: { method, kappa } }) => {
    if (Number(kappa)) set("kappa", { value: Number(kappa) });
    set("method", { value: method });
    set("tab", { data: "explore" });
  };

  actions.pickKappa = (target, event) => {
    const { left, width } = target.getBoundingClientRect();
    const max = eigenscope.read("kappa", "max");
    set("kappa", { value: Math.round(SMALLEST_KAPPA + ((event.clientX - left) / width) * (max - SMALLEST_KAPPA)) });
  };

  dash_clientside.compare = {
    syncKappa(shown, shared) {
      const { no_update, callback_context } = dash_clientside;
      if (shown === shared) return no_update;
      // The list drops a κ that fewer samples no longer allow.
      if (!shown) return shared;
      if (!callback_context.triggered.some(({ prop_id }) => prop_id === "compare-neighbours.value")) return shared;
      set("kappa", { value: shown });
      return no_update;
    },

    chooseKappa(click) {
      if (!click) return;
      set("kappa", { value: Math.max(click.points[0].x, SMALLEST_KAPPA) });
      // Dash ignores a click on the same point as the last one.
      set("compare-kappa-curves", { clickData: null });
    },

    markKappa(kappa, max) {
      const share = (kappa - SMALLEST_KAPPA) / Math.max(max - SMALLEST_KAPPA, 1);
      return { left: `${100 * share}%` };
    },
  };
})();
