// The Export menu (see dashboard/web/export_menu.py).
(() => {
  const { actions, byId, element, post } = eigenscope;
  const stored = (id) => eigenscope.read(id) ?? null;
  let latest = null;

  // A copy, so that the export is of the moment it was asked for.
  const question = () =>
    structuredClone({ page: stored("page"), scope: stored("scope"), selection: eigenscope.selection.now(), view: eigenscope.view.all() });

  function showMenu(shown) {
    const opener = byId("export-open");
    if (opener) opener.ariaExpanded = shown;
  }

  function showProgress({ busy, share }) {
    byId("export-open").classList.toggle("busy", busy !== undefined);
    const status = byId("export-status");
    if (busy === undefined) return status.replaceChildren();
    if (!status.firstChild) {
      status.append(element("progress", ""), element("span", ""), element("button", "button quiet", "Cancel"));
      status.lastChild.dataset.action = "cancelExport";
    }
    status.children[0].value = share ?? 0;
    status.children[1].textContent = busy;
  }

  actions.toggleExport = (opener) => showMenu(opener.ariaExpanded !== "true");

  actions.cancelExport = () => {
    latest = null;
    showProgress({});
    post("export/cancel", { page: stored("page") });
  };

  actions.export = async (item) => {
    const asked = (latest = question());
    let answer = { busy: "Starting" };
    while (answer.busy !== undefined) {
      showProgress(answer);
      answer = await post(`export/${item.dataset.kind}`, asked);
      if (asked !== latest) return;
    }
    showProgress({});
    showMenu(false);
    if (answer.error) return eigenscope.toast(answer.error, "error");
    Object.assign(element("a", ""), { href: answer.file, download: "" }).click();
  };

  actions.copyPython = async () => {
    const { script, error } = await post("export/python", question());
    showMenu(false);
    if (error) return eigenscope.toast(error, "error");
    byId("script-text").textContent = script;
    byId("script-status").textContent = "";
    byId("script").showModal();
    // Browsers offer no clipboard on plain http from another machine.
    const copied = await navigator.clipboard?.writeText(script).then(() => true, () => false);
    if (!copied) getSelection().selectAllChildren(byId("script-text"));
    byId("script-status").textContent = copied ? "Copied to the clipboard." : "Selected: press Ctrl-C to copy it.";
  };

  document.addEventListener("pointerdown", (event) => event.target.closest("#export") || showMenu(false));
  document.addEventListener("keydown", (event) => event.key === "Escape" && showMenu(false));
})();
