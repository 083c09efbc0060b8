// What the page says of its link to the server: the word in the header, and a message when it is cut.
(() => {
  const states = new Map();

  // The header shows the worst state of all sources, and a failure's reason on hover.
  eigenscope.showSaving = (source, { busy, error }) => {
    states.set(source, { busy, error });
    const all = [...states.values()];
    const failure = all.find((state) => state.error)?.error;
    const badge = eigenscope.byId("saved");
    badge.textContent = badge.dataset.state = failure ? "Not saved" : all.some((state) => state.busy) ? "Saving…" : "Saved";
    badge.title = failure ?? "Your studies, groups and settings are saved as they change.";
  };

  // Dash calls this after every callback (see dashboard/web/app.py), and itself says nothing of a failure.
  eigenscope.answered = (callback, result) => {
    if (result?.error && !callback.clientside_function) eigenscope.toast(eigenscope.NOT_ANSWERING, "error");
  };
})();
