// The selected samples: one byte per sample of the study, with undo. It outlasts a refresh.

import { actions } from "../common/actions.js";
import { set } from "../common/dash.js";
import { all, byId, within } from "../common/dom.js";
import { same, state, update } from "../common/store.js";
import { Timer } from "../common/timing.js";
import { inverted, pack, unpack } from "./masks.js";

const MOST_UNDOS = 50;
/** @type {Record<string, ((old: number, bit: number) => number) | undefined>} */
const COMBINATIONS = { add: (old, bit) => old | bit, subtract: (old, bit) => old & (1 - bit) };
/** @type {Picked<Uint8Array>[]} */
const past = [];
/** @type {Uint8Array} */
let visible;
const sharing = new Timer();

const storageKey = () => `eigenscope-selection-${state.view.study}`;
const stored = () => JSON.parse(sessionStorage.getItem(storageKey()) ?? "null");
/** @param {Uint8Array} mask */
const count = (mask) => mask.reduce((sum, bit) => sum + bit, 0);

// Only what can be seen stays selected, so that highlight, count and tables always agree.
/** @param {{ mask: Numbers, origin: Origin, fitted?: string[] }} picked */
function apply({ mask, origin, fitted = [] }) {
  const seen = visible.map((bit, i) => bit & (mask[i] ?? 0));
  const size = count(seen);
  const next = size ? { mask: pack(seen), origin, size, fitted } : null;
  const changed = !same(next, state.selection.shared);
  byId("selection-count").textContent = size ? `${size.toLocaleString("en")} selected` : "";
  all("#toolbar [data-action=clearSelection]")[0].disabled = size === 0;
  all("#toolbar [data-action=undoSelection]")[0].disabled = past.length === 0;
  update({ selection: { mask: seen, origin, fitted, shared: next } });
  if (!changed) return;
  sessionStorage.setItem(storageKey(), JSON.stringify(next));
  share();
}

// A large study's verdict takes seconds. Selections made meanwhile wait, and only the last is sent.
function share() {
  sharing.stop();
  const { shared } = state.selection;
  const busy = document.querySelector(":is(#selection-verdict, #selection-top-markers)[data-dash-is-loading]");
  if (busy && shared && state.plot?.crowd) sharing.start(100, share);
  else set("selection", { data: shared });
}

// Samples that are no longer a whole class still owe themselves to its column, which may be an outcome.
/** @param {{ origin: Origin, fitted: string[] }} picked */
const shaping = ({ origin, fitted }) => (origin?.[0] ? [...fitted, origin[0]] : fitted);

/** `fitted` are the columns that shaped the picture in which the samples were picked.
 * @param {Numbers} mask @param {Origin} origin @param {string} how @param {string[]} fitted */
export function choose(mask, origin = null, how = "lasso", fitted = []) {
  if (!visible) return;
  const now = state.selection;
  if (past.push(now) > MOST_UNDOS) past.shift();
  const combine = COMBINATIONS[how];
  const combined = combine && now.shared;
  const both = [...new Set([...shaping(now), ...shaping({ origin, fitted })])];
  if (combined) apply({ mask: now.mask.map((old, i) => combine(old, mask[i])), origin: null, fitted: both });
  else apply({ mask: how === "subtract" ? [] : mask, origin, fitted });
}

actions.clearSelection = () => choose([]);
actions.invertSelection = () => choose(inverted(state.selection.mask), null, "lasso", shaping(state.selection));
function undo() {
  const last = past.pop();
  if (last) apply(last);
}
actions.undoSelection = undo;

document.addEventListener("keydown", (event) => {
  const typing = within(event, "input:not([type=radio], [type=checkbox]), textarea");
  if (typing || state.view.tab !== "explore") return;
  if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo();
});

/** @param {MouseEvent} event */
export const modifiedBy = ({ altKey, shiftKey }) => (altKey ? "subtract" : shiftKey ? "add" : undefined);

// After a refresh on another tab there is no plot yet, but exports still need the selection.
export const now = () => (visible ? state.selection.shared : stored());
export const hidden = () => (visible ? pack(inverted(visible)) : "");
export const mask = () => (state.selection.shared ? state.selection.mask : null);

/** The plot says which samples it shows.
 * @param {Uint8Array} shown */
export function restrictTo(shown) {
  const kept = visible ? null : stored();
  if (visible?.every((bit, i) => bit === shown[i])) return;
  visible = shown;
  if (state.selection.mask.some((bit, i) => bit && !shown[i])) past.push(state.selection);
  apply(kept ? { ...kept, mask: unpack(kept.mask) } : state.selection);
}
