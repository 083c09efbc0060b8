// The list of studies: asking before a deletion, and offering to undo it (see dashboard/web/studies.py).

import { actions } from "../common/actions.js";
import { read, set } from "../common/dash.js";
import { all, byId, element } from "../common/dom.js";
import { InOrder, post } from "../common/requests.js";
import { toast } from "../common/store.js";
import { editsSettled } from "../edits/queue.js";
import { addressOf } from "./address.js";

const KEPT_AS = "eigenscope-undo-offers";
const box = Object.assign(element("div"), { id: "undo-offers", role: "status" });
// By the study's folder. They outlast the page, which is left when its own study is deleted.
const offers = new Map();
const requests = new InOrder();

const keepOffers = () => sessionStorage.setItem(KEPT_AS, JSON.stringify([...offers.values()]));
const openStudy = () => read("studies-current");

/** @param {{folder: string, said: string, until: number}} offer */
function offerUndo(offer) {
  const line = element("div", "message");
  const undo = element("button", "button", "Undo");
  Object.assign(undo.dataset, { action: "undoDelete", folder: offer.folder, once: "" });
  line.append(element("span", "", offer.said), undo);
  box.append(line);
  box.scrollTop = box.scrollHeight;
  offers.set(offer.folder, offer);
  keepOffers();
  setTimeout(() => undo.isConnected && withdraw(undo), offer.until - Date.now());
}

// Its line stays while others are on offer, so that no Undo moves as time runs out.
/** @param {HTMLButtonElement} undo */
function withdraw(undo) {
  undo.disabled = true;
  offers.delete(undo.dataset.folder);
  keepOffers();
  if (!offers.size) box.replaceChildren();
}

// One request at a time. The page is left only after the last, so that none is cut short.
/** @type {string | null} */
let destination = null;
/** @param {string} action @param {object} question @param {(answer: Answer, asked: number) => void} then */
function send(action, question, then) {
  requests.run(async () => {
    const asked = Date.now();
    const answer = await post(`studies/${action}`, question);
    for (const [id, props] of Object.entries(answer.props ?? {})) if (byId(id)) set(id, props);
    if (!answer.error) then(answer, asked);
    else if (byId("studies")?.open) showError(answer.error);
    else toast(answer.error, "error");
    if (destination && requests.pending === 1) location.assign(destination);
  });
}

/** @param {string} text */
function showError(text) {
  const props = { className: "message error", children: text };
  set("studies-status", { children: { namespace: "dash_html_components", type: "Div", props } });
}

// Asks in one cell at most.
/** @param {Element | null} cell */
function askIn(cell) {
  for (const each of all(".study-actions")) {
    const [offer, question] = each.children;
    offer.hidden = each === cell;
    question.hidden = each !== cell;
  }
}

actions.showStudies = () => {
  // The list that comes may be in another order, so the last one must not be pressed meanwhile.
  set("studies-list", { children: null });
  set("studies-status", { children: null });
  byId("studies-undo").append(box);
  byId("studies").onclose = () => document.body.append(box);
  byId("studies").showModal();
};

actions.askToDelete = actions.stopAsking = (button) => {
  const cell = button.closest("td");
  cell.querySelector(".study-question b").textContent = cell.parentElement.querySelector("input").value;
  askIn(button.dataset.action === "askToDelete" ? cell : null);
  // "Keep" gets the focus, so that a second press of Enter deletes nothing.
  cell.querySelector("div:not([hidden]) > button:last-child").focus();
};

actions.deleteStudy = (button) => {
  const { study } = button.dataset;
  const row = button.closest("tr");
  row.style.height = `${row.getBoundingClientRect().height}px`;
  askIn(null);
  const wasOpen = study === openStudy();
  // Undo must bring back the edits that are still on their way.
  if (wasOpen) requests.run(editsSettled);
  send("delete", { study }, ({ offer, is_example }, asked) => {
    offerUndo({ ...offer, wasOpen, until: asked + 1000 * offer.seconds });
    if (wasOpen || !openStudy()) destination = wasOpen && is_example ? addressOf({ study }) : "./";
  });
};

actions.undoDelete = (undo) => {
  const { folder, wasOpen } = offers.get(undo.dataset.folder);
  withdraw(undo);
  undo.parentElement.remove();
  send("undo", { folder }, ({ study }) => {
    if (wasOpen || (byId("studies") && study === openStudy())) destination = addressOf({ study });
  });
};

document.body.append(box);
for (const offer of JSON.parse(sessionStorage.getItem(KEPT_AS) ?? "[]")) if (offer.until > Date.now()) offerUndo(offer);
