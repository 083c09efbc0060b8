import assert from "node:assert/strict";
import { test } from "node:test";
import { NOT_ANSWERING } from "../../assets/common/requests.js";
import { state, update } from "../../assets/common/store.js";
import { fakeServer, tick } from "./server.js";

let pages = 0;

// A new copy of the queue, on a page that has only Dash's properties.
async function openPage() {
  const props = { scope: { data: { study: "s", label: "class", revision: 0 } }, "label-column": { data: "class" } };
  globalThis.document = { getElementById: () => null };
  globalThis.dash_component_api = { getLayout: (id) => ({ props: props[id] }) };
  globalThis.dash_clientside = { set_props: (id, given) => Object.assign(props, { [id]: { ...props[id], ...given } }) };
  update({ view: { study: "s" }, toast: null });
  return { props, server: fakeServer(), ...(await import(`../../assets/edits/queue.js?${pages++}`)) };
}

const undoOf = (what, topic) => ({
  name: "restore",
  details: { what },
  what,
  topic,
  offer: { [topic]: { offered: what } },
  withdrawn: { [topic]: { offered: null } },
});

test("edits go one at a time and in order, and the page follows once, after the last", async () => {
  const { props, server, sendEdit } = await openPage();
  for (const text of ["a", "b"]) sendEdit("cell", { text });
  await tick();
  assert.equal(server.length, 1);
  props["label-column"].data = "batch";
  await server[0].answer({ revision: 1 });
  assert.deepEqual([props.revision, state.saving.edits.busy], [undefined, true]);
  await server[1].answer({ revision: 2 });
  assert.deepEqual(
    server.map(({ body }) => [body.details.text, body.scope.label]),
    [
      ["a", "class"],
      ["b", "batch"],
    ],
  );
  assert.deepEqual([props.revision.data, state.saving.edits.busy], [2, false]);
});

test("a lost edit is told of, and the next is still sent", async () => {
  const { server, sendEdit, editsSettled } = await openPage();
  sendEdit("cell", {});
  const settled = editsSettled();
  await tick();
  await server[0].cut();
  assert.deepEqual([await settled, state.saving.edits.error, state.toast.kind], [false, NOT_ANSWERING, "error"]);
  sendEdit("cell", {});
  await tick();
  await server[1].answer({});
  assert.deepEqual([await editsSettled(), state.saving.edits.error], [true, undefined]);
});

test("edits are settled only once they are saved and the page has followed", async () => {
  const { props, server, sendEdit, editsSettled } = await openPage();
  sendEdit("cell", {});
  let done = false;
  const settled = editsSettled().finally(() => {
    done = true;
  });
  await tick();
  await server[0].answer({ revision: 1 });
  assert.equal(done, false);
  props.scope.data.revision = 1;
  assert.equal(await settled, true);
});

test("Undo takes back an edit that is still on its way, and stays on offer if it fails", async () => {
  const { props, server, sendEdit, undoEdit } = await openPage();
  sendEdit("cell", {});
  undoEdit();
  undoEdit();
  await tick();
  await server[0].answer({ undo: undoOf("typing", "sheet") });
  await server[1].answer({ error: "The disk is full." });
  assert.deepEqual(props.undo, { hidden: false, title: "Undo typing" });
  await server[2].answer({ props: {} });
  assert.deepEqual([server[2].url, server[2].body.details], ["edits/restore", { what: "typing" }]);
  assert.deepEqual([props.undo.hidden, props.sheet.offered, state.toast.text], [true, null, "Undid typing."]);
});

test("a topic's Undo skips other topics, and offers the one before", async () => {
  const { props, server, followEdit, undoEdit } = await openPage();
  for (const undo of [undoOf("first", "sheet"), undoOf("second", "sheet"), undoOf("group", "groups")])
    followEdit({ undo });
  undoEdit("sheet");
  await tick();
  await server[0].answer({ props: {} });
  assert.deepEqual(
    [server[0].body.details.what, props.sheet.offered, props.undo.title],
    ["second", "first", "Undo group"],
  );
});

test("an offer is withdrawn when its edit is more than 200 back", async () => {
  const { props, followEdit } = await openPage();
  followEdit({ undo: undoOf("group", "groups") });
  for (let i = 1; i < 200; i++) followEdit({ undo: undoOf("typing", "sheet") });
  assert.equal(props.groups.offered, "group");
  followEdit({ undo: undoOf("typing", "sheet") });
  assert.equal(props.groups.offered, null);
});

test("a control is not set back by what was stored before the last edit", async () => {
  const { props, server, sendEdit, showStored } = await openPage();
  const stored = (revision, value) => ({ recipe: { revision, props: { fill: { value } } } });
  sendEdit("recipe", {});
  showStored(stored(0, "old"));
  await tick();
  await server[0].answer({ revision: 1 });
  assert.equal(props.fill, undefined);
  showStored(stored(1, "new"));
  assert.equal(props.fill.value, "new");
});
