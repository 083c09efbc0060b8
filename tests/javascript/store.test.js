import assert from "node:assert/strict";
import { test } from "node:test";
import { noteSaving, state, toast, update, watch } from "../../assets/common/store.js";

test("a watcher hears only of its own part, only of changes, and sees the whole update", () => {
  const heard = [];
  watch("theme", (theme) => heard.push([theme, state.hiddenClasses]));
  update({ theme: "dark", hiddenClasses: ["A"] });
  update({ theme: "dark" });
  update({ hiddenClasses: [] });
  assert.deepEqual(heard, [["dark", ["A"]]]);
});

test("one source of saving does not hide another's failure", () => {
  noteSaving("view", { error: "The disk is full." });
  noteSaving("edits", { busy: false });
  assert.equal(state.saving.view.error, "The disk is full.");
});

test("the same message can be shown twice", () => {
  const shown = [];
  watch("toast", ({ text }) => shown.push(text));
  toast("Again");
  toast("Again");
  assert.deepEqual(shown, ["Again", "Again"]);
});
