// The theme, messages, and the header's word on whether all is saved.

import { actions } from "../common/actions.js";
import { byId, element } from "../common/dom.js";
import { state, update, watch } from "../common/store.js";

const THEME = "eigenscope-theme";

watch("theme", (theme) => Object.assign(document.documentElement.dataset, { theme }));
const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
update({ theme: localStorage.getItem(THEME) ?? (prefersDark ? "dark" : "light") });

actions.switchTheme = () => {
  const theme = state.theme === "dark" ? "light" : "dark";
  update({ theme });
  localStorage.setItem(THEME, theme);
};
actions.closeDialog = (button) => button.closest("dialog").close();
actions.closeToast = (box) => box.remove();

watch("toast", (shown) => {
  byId("toast-box")?.remove();
  const box = Object.assign(element("button", shown?.kind, shown?.text), {
    id: "toast-box",
    role: "alert",
    title: "Close",
  });
  box.dataset.action = "closeToast";
  document.body.append(box);
  if (shown?.kind !== "error") setTimeout(() => box.remove(), 5000);
});

// The header shows the worst state of all sources, and a failure's reason on hover.
watch("saving", (saving) => {
  const sources = Object.values(saving);
  const failure = sources.find(({ error }) => error)?.error;
  const badge = byId("saved");
  badge.dataset.state = failure ? "Not saved" : sources.some(({ busy }) => busy) ? "Saving…" : "Saved";
  badge.textContent = badge.dataset.state;
  badge.title = failure ?? "Your studies, groups and settings are saved as they change.";
});
