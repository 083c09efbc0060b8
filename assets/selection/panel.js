// The side panel's part in the browser (see dashboard/selection/).
(() => {
  const { actions, byId, selection, set } = eigenscope;
  let page = null;
  let lastMask = null;
  let selectedSinceRequest = false;

  actions.selectionRequest = async (button) => {
    const box = button.closest(".selection-form, #selection-actions footer")?.querySelector("input, textarea");
    const typed = box ? [box.value] : [];
    const call = [...JSON.parse(button.dataset.request), ...typed];
    selectedSinceRequest = false;
    const selected = selection.now() && { ...selection.now(), hidden: selection.hidden() };
    const { error } = await eigenscope.edits.send("selection", { call, selection: selected });
    // The next group's name may have been typed meanwhile.
    if (!error && box?.id === "selection-name" && box.value === typed[0]) set(box.id, { value: "" });
  };
  document.addEventListener("eigenscope:selection", () => (selectedSinceRequest = true));

  // A group is selected whole, so any hidden class that holds part of it is shown again.
  async function choose({ mask, origin }, byUser = false) {
    const members = selection.unpack(mask);
    if (eigenscope.legend.reveal(members)) await eigenscope.redraw();
    selection.choose(members, origin);
    selectedSinceRequest = byUser;
  }
  actions.selectionPick = ({ dataset }) => choose(JSON.parse(dataset.pick), true);
  actions.selectionUnfold = (button) => (button.ariaExpanded = button.ariaExpanded !== "true");

  function open(name) {
    const opener = byId(`selection-open-${page}`);
    set("selection-page", { data: name && { name, view: { ...eigenscope.view.all() } } });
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
    // The server's choice of samples gives way to one that the user has made since asking.
    follow(choice) {
      if (!selectedSinceRequest) choose(choice);
    },

    keepRival(rival) {
      const named = eigenscope.underNewName("selection-against", rival);
      if (named !== rival) set("selection-against", { value: named });
      eigenscope.view.start(eigenscope.read("view"));
      eigenscope.view.update({ "selection-against": named || null });
    },

    arrange(selected, opened) {
      byId("explore-tab").classList.toggle("has-selection", Boolean(selected));
      if (selected?.mask !== lastMask) byId("selection-body").scrollTop = 0;
      lastMask = selected?.mask;
      page = opened?.name ?? null;
      byId("explore-tab").classList.toggle("drawer-open", page !== null);
      byId("controls").inert = byId("centre").inert = page !== null;
      for (const button of document.querySelectorAll("#selection-actions [data-page]")) {
        button.ariaPressed = button.dataset.page === page;
      }
      if (page && !selected) open(null);
    },
  };
})();
