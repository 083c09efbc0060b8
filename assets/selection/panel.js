// The side panel's part in the browser (see dashboard/selection/).
(() => {
  const { actions, byId, set } = eigenscope;
  let page = null;
  let lastMask = null;

  actions.selectionRequest = (button) => {
    const typed = button.closest(".selection-form")?.querySelector("input, textarea");
    const call = [...JSON.parse(button.dataset.request), ...(typed ? [typed.value] : [])];
    // The time makes a repeated request a new one.
    set("selection-request", { data: { call, time: Date.now() } });
  };
  actions.selectionPick = ({ dataset }) => dash_clientside.shell.select(JSON.parse(dataset.pick));
  actions.selectionUnfold = (button) => (button.ariaExpanded = button.ariaExpanded !== "true");

  function open(name) {
    const opener = byId(`selection-open-${page}`);
    set("selection-page", { data: name });
    if (!name) opener?.focus();
  }
  actions.selectionPage = ({ dataset }) => open(dataset.page && dataset.page !== page ? dataset.page : null);

  document.addEventListener("keydown", ({ key, target }) => {
    const inMenu = target.closest(".dash-dropdown-content");
    if (key === "Escape" && page && !inMenu) open(null);
    if (key === "Enter" && target.matches(".selection-form input")) {
      target.closest(".selection-form").querySelector("[data-request]").click();
    }
  });

  dash_clientside.selection = {
    arrange(selection, name) {
      byId("explore-tab").classList.toggle("has-selection", Boolean(selection));
      if (selection?.mask !== lastMask) byId("selection-body").scrollTop = 0;
      lastMask = selection?.mask;
      page = name ?? null;
      byId("explore-tab").classList.toggle("drawer-open", page !== null);
      byId("controls").inert = byId("centre").inert = page !== null;
      for (const button of document.querySelectorAll("#selection-actions [data-page]")) {
        button.ariaPressed = button.dataset.page === page;
      }
      if (page && !selection) open(null);
    },
  };
})();
