// The side panel's part in the browser (see dashboard/selection/).

import { actions } from "../common/actions.js";
import { read, set, underNewName } from "../common/dash.js";
import { all, byId, within } from "../common/dom.js";
import { state, watch } from "../common/store.js";
import { sendEdit } from "../edits/queue.js";
import * as legend from "../explore/legend.js";
import { redraw } from "../explore/stage.js";
import { startView, updateView } from "../shell/view.js";
import { unpack } from "./masks.js";
import * as selection from "./selection.js";

/** @type {string | null} */
let page = null;
/** @type {string | null | undefined} */
let lastMask = null;
let selectedSinceRequest = false;

actions.selectionRequest = async (button) => {
  const box = button.closest(".selection-form, #selection-actions footer")?.querySelector("input, textarea");
  const typed = box ? [box.value] : [];
  const call = [...JSON.parse(button.dataset.request), ...typed];
  selectedSinceRequest = false;
  const selected = selection.now() && { ...selection.now(), hidden: selection.hidden() };
  const { error } = await sendEdit("selection", { call, selection: selected });
  // The next group's name may have been typed meanwhile.
  if (!error && box?.id === "selection-name" && box.value === typed[0]) set(box.id, { value: "" });
};
watch("selection", () => {
  selectedSinceRequest = true;
});

// A group is selected whole, so any hidden class that holds part of it is shown again.
/** @param {{mask: string, origin: Origin}} group */
async function choose({ mask, origin }, byUser = false) {
  const members = unpack(mask);
  if (legend.reveal(members)) await redraw();
  selection.choose(members, origin);
  selectedSinceRequest = byUser;
}
actions.selectionPick = ({ dataset }) => choose(JSON.parse(dataset.pick), true);
actions.selectionUnfold = (button) => button.setAttribute("aria-expanded", button.ariaExpanded !== "true");

/** @param {string | null} name */
function open(name) {
  const opener = byId(`selection-open-${page}`);
  set("selection-page", { data: name && { name, view: state.view } });
  if (!name) opener?.focus();
}
actions.selectionPage = ({ dataset }) => open(dataset.page && dataset.page !== page ? dataset.page : null);

// This comes before an open list closes, so that Escape closes only that.
addEventListener(
  "keydown",
  ({ key }) => key === "Escape" && page && !document.querySelector(".dash-dropdown-content") && open(null),
  true,
);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && within(event, ".selection-form input")) {
    within(event, ".selection-form")?.querySelector("[data-request]").click();
  }
});

// The server's choice of samples gives way to one that the user has made since asking.
/** @param {{mask: string, origin: Origin}} choice */
export function follow(choice) {
  if (!selectedSinceRequest) choose(choice);
}

/** @param {string | null} rival */
export function keepRival(rival) {
  const named = underNewName("selection-against", rival);
  if (named !== rival) set("selection-against", { value: named });
  startView(read("view"));
  updateView({ "selection-against": named || null });
}

/** @param {Picked<string> | null} selected @param {{name: string} | null} opened */
export function arrange(selected, opened) {
  byId("explore-tab").classList.toggle("has-selection", Boolean(selected));
  if (selected?.mask !== lastMask) byId("selection-body").scrollTop = 0;
  // What the last selection was compared with is no choice for this one.
  const replaced = lastMask && selected?.mask !== lastMask;
  if (replaced && state.view["selection-against"]) set("selection-against", { value: "" });
  lastMask = selected?.mask;
  page = opened?.name ?? null;
  byId("explore-tab").classList.toggle("drawer-open", page !== null);
  byId("controls").inert = byId("centre").inert = page !== null;
  for (const button of all("#side-panel [data-page]")) {
    button.ariaPressed = String(button.dataset.page === page);
  }
  if (page && !selected && !byId(`selection-open-${page}`).closest("#study-pages")) open(null);
}
