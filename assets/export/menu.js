// The Export menu (see dashboard/web/export_menu.py).

import { actions } from "../common/actions.js";
import { read } from "../common/dash.js";
import { byId, element, within } from "../common/dom.js";
import { LatestWins, post } from "../common/requests.js";
import { state, toast } from "../common/store.js";
import * as selection from "../selection/selection.js";

/** @param {string} id */
const stored = (id) => read(id) ?? null;
const requests = new LatestWins();

// A copy, so that the export is of the moment it was asked for.
const question = () =>
  structuredClone({ page: stored("page"), scope: stored("scope"), selection: selection.now(), view: state.view });

/** @param {boolean} shown */
function showMenu(shown) {
  const opener = byId("export-open");
  if (opener) opener.ariaExpanded = String(shown);
}

/** @param {Answer} progress */
function showProgress({ busy, share }) {
  byId("export-open").classList.toggle("busy", busy !== undefined);
  const status = byId("export-status");
  if (busy === undefined) return status.replaceChildren();
  if (!status.firstChild) {
    status.append(element("progress"), element("span"), element("button", "button quiet", "Cancel"));
    status.children[2].dataset.action = "cancelExport";
  }
  status.children[0].value = share ?? 0;
  status.children[1].textContent = busy;
}

actions.toggleExport = (opener) => showMenu(opener.ariaExpanded !== "true");

actions.cancelExport = () => {
  requests.cancel();
  showProgress({});
  post("export/cancel", { page: stored("page") });
};

actions.export = (item) => {
  const asked = question();
  showProgress({ busy: "Starting" });
  requests.run(async (turn) => download(await turn.ask(`export/${item.dataset.kind}`, asked, showProgress)));
};

/** @param {Answer} answer */
function download(answer) {
  showProgress({});
  showMenu(false);
  if (answer.error) return toast(answer.error, "error");
  Object.assign(element("a"), { href: answer.file, download: "" }).click();
}

actions.copyPython = async () => {
  const { script, error } = await post("export/python", question());
  showMenu(false);
  if (error) return toast(error, "error");
  byId("script-text").textContent = script;
  byId("script-status").textContent = "";
  byId("script").showModal();
  // Browsers offer no clipboard on plain http from another machine.
  const copied = await navigator.clipboard?.writeText(script).then(
    () => true,
    () => false,
  );
  if (!copied) getSelection()?.selectAllChildren(byId("script-text"));
  byId("script-status").textContent = copied ? "Copied to the clipboard." : "Selected: press Ctrl-C to copy it.";
};

document.addEventListener("pointerdown", (event) => within(event, "#export") || showMenu(false));
document.addEventListener("keydown", (event) => event.key === "Escape" && showMenu(false));
