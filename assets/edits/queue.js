// Sends edits of the study one at a time and in order, and takes them back (see dashboard/ui/edits.py).

import { followRevision, read, set } from "../common/dash.js";
import { byId, element } from "../common/dom.js";
import { InOrder, NOT_ANSWERING, post } from "../common/requests.js";
import { noteSaving, same, state, toast } from "../common/store.js";
import { until } from "../common/timing.js";

const MOST_UNDOS = 200;
const queue = new InOrder();
/** @type {Undo[]} */
const undoable = [];
// What controls should show of the stored study, by the id of the store that says so.
/** @type {Record<string, Mirror>} */
const mirrors = {};
// The props that each mirrored control was last given, by the user or by us.
/** @type {Mirror["props"]} */
export const shownProps = {};
let waiting = 0;
let revision = 0;

// An edit may have switched the label column, which reaches the scope a moment later.
const comingScope = () => ({ ...read("scope"), label: read("label-column") ?? null });
/** @type {(name: string, details: object) => Promise<Answer>} */
const ask = (name, details) => post(`edits/${name}`, { scope: comingScope(), details });
/** @param {string} [topic] */
const lastOf = (topic) => undoable.findLast((each) => !topic || each.topic === topic);

// Takes back the latest edit, or the latest of a topic, and offers the one before.
/** @param {string} [topic] */
async function askToUndo(topic) {
  const undo = lastOf(topic);
  if (!undo) return {};
  const answer = await ask(undo.name, undo.details);
  if (answer.error) return answer;
  undoable.splice(undoable.indexOf(undo), 1);
  // The header's Undo may change what another tab shows.
  if (!topic && !answer.props.toast) toast(`Undid ${undo.what}.`);
  return { ...answer, props: { ...answer.props, ...undo.withdrawn, ...lastOf(undo.topic)?.offer } };
}

/** Shows an edit's answer in the page.
 * @param {Answer} answer */
export function followEdit({ undo, props, revision: stored = 0 }) {
  const oldest = undo && undoable.push(undo) > MOST_UNDOS ? undoable.shift() : null;
  const withdrawn = oldest && !lastOf(oldest.topic) ? oldest.withdrawn : {};
  set("undo", { hidden: !undoable.length, title: `Undo ${lastOf()?.what ?? ""}` });
  revision = Math.max(revision, stored);
  for (const [id, each] of Object.entries({ ...withdrawn, ...props, ...undo?.offer })) set(id, each);
  // The page follows once, after the last of a run of edits.
  if (!waiting) followRevision(revision);
  showStored();
}

/** @param {string} name @param {() => Promise<Answer>} asking */
function enqueue(name, asking) {
  byId(`${name}-refusal`)?.replaceChildren();
  waiting++;
  noteSaving("edits", { busy: true });
  return queue.run(async () => {
    const answer = await asking().finally(() => waiting--);
    const { error } = answer;
    const refusal = byId(`${name}-refusal`);
    if (error && refusal) refusal.replaceChildren(element("div", "message warning", `Not applied. ${error}`));
    else if (error) toast(error, "error");
    noteSaving("edits", { busy: waiting > 0, error: error === NOT_ANSWERING ? error : undefined });
    followEdit(answer);
    return answer;
  });
}

/** Resolves to {revision, props, undo, reply} once it is saved, or to {error} once the user has been told.
 * @param {string} name @param {object} details */
export const sendEdit = (name, details) => enqueue(name, () => ask(name, details));

/** The last edit may be one that is still on its way.
 * @param {string} [topic] */
export const undoEdit = (topic) => enqueue(topic ?? "undo", () => askToUndo(topic));

/** Sets mirrored controls to what is stored, unless newer edits would make that untrue. */
export function showStored(changed = {}) {
  Object.assign(mirrors, changed);
  if (waiting) return;
  for (const stored of Object.values(mirrors).filter((each) => each.revision >= revision)) {
    for (const [id, props] of Object.entries(stored.props)) {
      if (same(props, shownProps[id])) continue;
      shownProps[id] = props;
      set(id, props);
    }
  }
}

function isFollowed() {
  const scope = read("scope");
  return scope.revision >= revision && (scope.label ?? null) === comingScope().label;
}

/** Resolves once no edit is on its way and the page has followed them; to false if the last was not saved. */
export async function editsSettled() {
  let last;
  // A page whose study cannot be opened has no scope.
  while (waiting || (state.view.study && !isFollowed())) {
    if (waiting) last = await queue.idle();
    else await until(isFollowed);
  }
  return !last?.error;
}
