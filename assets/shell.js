// Tabs, theme, messages, and the state that the tabs share (see dashboard/web/layout.py).
(() => {
  const { actions, byId, element, set } = eigenscope;
  const passed = {};
  const root = document.documentElement;

  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.getItem("eigenscope-theme") ?? (prefersDark ? "dark" : "light");

  actions.switchTheme = () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    localStorage.setItem("eigenscope-theme", root.dataset.theme);
    document.dispatchEvent(new Event("eigenscope:theme"));
  };
  actions.showTab = (button) => set("tab", { data: button.dataset.tab });
  actions.clear = (button) => set(button.dataset.store, { data: null });
  actions.closeToast = (toast) => toast.remove();

  eigenscope.toast = (text, kind = "info") => {
    byId("toast-box")?.remove();
    const box = Object.assign(element("button", kind, text), { id: "toast-box", role: "alert", title: "Close" });
    box.dataset.action = "closeToast";
    document.body.append(box);
    if (kind !== "error") setTimeout(() => box.remove(), 5000);
  };

  function showPane(tab) {
    for (const button of document.querySelectorAll("#header [role=tab]")) {
      button.ariaSelected = button.dataset.tab === tab;
      byId(`${button.dataset.tab}-tab`).classList.toggle("shown", button.dataset.tab === tab);
    }
  }

  // Answers come from the study as it is stored, so a page must follow other windows' edits.
  let catchingUp = null;
  function catchUp() {
    clearTimeout(catchingUp);
    catchingUp = setTimeout(async () => {
      if (!eigenscope.view.all()) return;
      const { revision, error } = await eigenscope.post("revision", { study: eigenscope.view.all().study });
      eigenscope.showSaving("study", { error });
      if (error) eigenscope.toast(error, "error");
      // An edit's own answer says how to follow it, as by a new name.
      if (!eigenscope.edits.busy()) eigenscope.followRevision(revision);
    }, 400);
  }
  addEventListener("focus", catchUp);
  document.addEventListener("eigenscope:painted", catchUp);

  // A dropdown drops a value that has left its options. This gives its new name, or else "".
  const lastChosen = {};
  eigenscope.underNewName = (id, value) => {
    lastChosen[id] = value ?? lastChosen[id];
    return value ?? new Map(eigenscope.read("renamed")).get(lastChosen[id]) ?? "";
  };

  const goTo = ({ study, tab }) => location.assign(`?${new URLSearchParams({ study, ...(tab && { tab }) })}`);

  dash_clientside.shell = {
    goTo,
    chooseStudy(study) {
      const view = eigenscope.view.all();
      if (!study || study === view.study) return;
      // Leaving would cut an edit short, or hide that it failed.
      eigenscope.edits.drained().then((saved) => {
        if (!saved) set("study", { value: view.study });
        else if (eigenscope.read("study", "value") === study) goTo({ study, tab: view.tab });
      });
    },
    toast: ({ text, kind }) => eigenscope.toast(text, kind),

    scope(label, subset, panel, revision, metric, scope) {
      const next = { ...scope, label: label ?? null, subset: subset ?? null, panel: panel ?? null, metric };
      next.revision = Math.max(revision, scope.revision);
      return JSON.stringify(next) === JSON.stringify(scope) ? dash_clientside.no_update : next;
    },

    syncLabel(shown, label, options) {
      const { no_update, callback_context } = dash_clientside;
      // "No labels" is "". No value at all means that the dropdown dropped one, not that it was chosen.
      if (typeof shown === "string" && callback_context.triggered.some(({ prop_id }) => prop_id === "label.value")) {
        // Not an output: Dash would see a cycle, and wait until no other callback is running.
        set("label-column", { data: shown || null });
        return no_update;
      }
      const known = options.some(({ value }) => value === label);
      const wanted = known ? label : "";
      return wanted === shown ? no_update : wanted;
    },

    passOn(tab, scope, kappa, selection, view) {
      eigenscope.view.start(view);
      const { label, subset, panel, metric } = scope;
      eigenscope.view.update({ tab, label: label ?? "", subset, panel, metric, kappa });
      showPane(tab);
      catchUp();
      for (const [name, value] of Object.entries({ scope, kappa, selection })) {
        const id = `${tab}-${name}`;
        const text = JSON.stringify(value ?? null);
        if (text !== (passed[id] ?? JSON.stringify(eigenscope.read(id) ?? null))) {
          set(id, { data: value });
        }
        passed[id] = text;
      }
      if (!passed[tab]) set(`${tab}-mount`, { data: { ...eigenscope.view.all() } });
      passed[tab] = true;
    },
  };

  // Coming back through the browser's history must not show the study that was chosen on leaving.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
