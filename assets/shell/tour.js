// The short tour of the first example (see dashboard/web/tour.py).

import { actions } from "../common/actions.js";
import { set } from "../common/dash.js";
import { all, byId } from "../common/dom.js";
import { state, watch } from "../common/store.js";
import { sendEdit } from "../edits/queue.js";
import { addressOf } from "./address.js";
import { updateView } from "./view.js";

const CLOSED = "eigenscope-tour-closed";
const ELSEWHERE = "A short tour of what Eigenscope does. Each step is one click.";
// A tab shows its first part until another is chosen.
const USUAL = { "predict-part": "this" };

/** @param {PageElement} step @returns {View} */
const viewOf = (step) => JSON.parse(String(step.dataset.view));

/** @param {boolean} closed */
function show(closed) {
  document.documentElement.classList.toggle("tour-closed", closed);
  if (closed) localStorage.setItem(CLOSED, "yes");
  else localStorage.removeItem(CLOSED);
}
show(localStorage.getItem(CLOSED) !== null);

actions.closeTour = () => {
  show(true);
  byId("tour-open").focus();
};
actions.openTour = () => {
  show(false);
  all("#tour li button")[0].focus();
};

/** @param {PageElement} step */
function isShown(step) {
  /** @type {View} */
  const now = { ...USUAL, ...state.view };
  return Object.entries(viewOf(step)).every(([key, value]) => (now[key] ?? null) === value);
}

function markStep() {
  const steps = all("#tour li button");
  if (!steps.length || byId("tour").ariaBusy) return;
  const current = steps.find(isShown);
  for (const step of steps) step.ariaCurrent = step === current ? "step" : null;
  const caption = current?.dataset.caption ?? ELSEWHERE;
  // A screen reader would say it again.
  if (byId("tour-caption").textContent !== caption) byId("tour-caption").textContent = caption;
}
watch("view", markStep);

/** @param {View} view */
function moveWithinStudy({ tab, label, "predict-part": part }) {
  if (part && byId("predict-part")) set("predict-part", { value: part });
  else if (part) updateView({ "predict-part": part });
  if (label) {
    set("label-column", { data: label });
    for (const store of ["subset", "panel"]) set(store, { data: null });
  }
  set("tab", { data: tab });
}

/** @param {View} view @param {boolean} freezes */
async function openStudy(view, freezes) {
  byId("tour").ariaBusy = "true";
  byId("tour-caption").textContent = freezes ? "Freezing the subtypes as a classifier…" : "Opening…";
  const { reply } = await sendEdit("tour", { study: view.study });
  if (reply) return location.assign(addressOf({ ...reply.view, ...view }));
  byId("tour").ariaBusy = null;
  markStep();
}

actions.takeStep = (step) => {
  if (byId("tour").ariaBusy) return;
  const view = viewOf(step);
  const freezes = view["predict-part"] === "other";
  if (freezes || (view.study && view.study !== state.view.study)) openStudy(view, freezes);
  else moveWithinStudy(view);
};
