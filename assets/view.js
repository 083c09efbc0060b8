// The page's settings, mirrored to the address bar and saved with the study.
eigenscope.view = (() => {
  let settings = null;
  let timer = null;

  // The reverse of dashboard/view.py: JSON, without quotes around plain words.
  function written(value) {
    if (typeof value !== "string") return JSON.stringify(value);
    try {
      JSON.parse(value);
      return JSON.stringify(value);
    } catch {
      return value;
    }
  }

  function showSaved(text) {
    const badge = eigenscope.byId("saved");
    badge.textContent = badge.dataset.state = text;
  }

  const send = eigenscope.newestOnly(async (_, superseded) => {
    const { error } = await eigenscope.post("view", settings, { keepalive: true });
    if (!superseded() && timer === null) showSaved(error ? "Not saved" : "Saved");
    eigenscope.byId("saved").title = error ?? "Your studies, groups and settings are saved as they change.";
  });

  function save() {
    timer = null;
    const pairs = Object.entries(settings).filter(([, value]) => value !== null && value !== undefined);
    history.replaceState(null, "", `?${new URLSearchParams(pairs.map(([key, value]) => [key, written(value)]))}`);
    send();
  }

  addEventListener("pagehide", () => timer !== null && eigenscope.post("view", settings, { keepalive: true }));

  return {
    start(initial) {
      settings ??= { study: initial.study, ...initial };
    },
    all: () => settings,
    update(changes) {
      const before = JSON.stringify(settings);
      Object.assign(settings, changes);
      if (JSON.stringify(settings) === before) return;
      showSaved("Saving…");
      clearTimeout(timer);
      timer = setTimeout(save, 200);
    },
  };
})();

dash_clientside.view = {
  remember() {
    const { inputs_list } = dash_clientside.callback_context;
    eigenscope.view.update(Object.fromEntries(inputs_list.map(({ id, value }) => [id, value])));
  },
};
