// The page's settings, mirrored to the address bar and saved with the study.
eigenscope.view = (() => {
  const LONGEST_ADDRESS = 3500;
  // Browsers refuse to send more than 64 KiB from a page that is closing.
  const MOST_KEPT_ALIVE = 16000;
  const RETRY_MS = 3000;
  const HANDED_OVER = "eigenscope-address";
  let settings = null;
  let timer = null;

  // The reverse of dashboard/address.py: JSON, without quotes around plain words.
  function written(value) {
    if (typeof value !== "string") return JSON.stringify(value);
    try {
      JSON.parse(value);
      return JSON.stringify(value);
    } catch {
      return value;
    }
  }

  const post = () => eigenscope.post("view", settings, { keepalive: JSON.stringify(settings).length < MOST_KEPT_ALIVE });

  const send = eigenscope.newestOnly(async (_, superseded) => {
    const { error } = await post();
    eigenscope.showSaving("view", { busy: superseded() || timer !== null, error });
    if (error) timer ??= setTimeout(save, RETRY_MS);
  });

  // The server reads the address from the Referer header, which browsers cut past 4,096 characters.
  // So the longest values are only named, and come from the saved settings.
  function address() {
    const query = new URLSearchParams();
    for (const [key, value] of Object.entries(settings)) {
      if (value !== null && value !== undefined) query.set(key, key === "study" ? value : written(value));
    }
    const longestFirst = [...query].sort((a, b) => b[1].length - a[1].length).map(([key]) => key);
    for (let count = 1; `${query}`.length > LONGEST_ADDRESS; count++) {
      query.delete(longestFirst[count - 1]);
      query.set("as-saved", JSON.stringify(longestFirst.slice(0, count)));
    }
    return `?${query}`;
  }

  function save() {
    timer = null;
    history.replaceState(null, "", address());
    send();
  }

  function saveSoon() {
    eigenscope.showSaving("view", { busy: true });
    clearTimeout(timer);
    timer = setTimeout(save, 200);
  }

  // Browsers ration changes of address, so it lags the settings, and a refresh asks for the old one.
  // The page that leaves hands its true address to the next, before Dash asks for the layout.
  addEventListener("pagehide", () => {
    if (timer !== null) post();
    if (settings) sessionStorage.setItem(HANDED_OVER, address());
  });
  const leftAt = sessionStorage.getItem(HANDED_OVER);
  sessionStorage.removeItem(HANDED_OVER);
  if (leftAt && performance.getEntriesByType("navigation")[0].type === "reload") history.replaceState(null, "", leftAt);

  return {
    start(initial) {
      if (settings) return;
      settings = { study: initial.study, ...initial };
      // Saving also marks the study as the last one used.
      saveSoon();
    },
    all: () => settings,
    update(changes) {
      const before = JSON.stringify(settings);
      Object.assign(settings, changes);
      if (JSON.stringify(settings) !== before) saveSoon();
    },
  };
})();

dash_clientside.view = {
  remember() {
    const { inputs_list } = dash_clientside.callback_context;
    eigenscope.view.update(Object.fromEntries(inputs_list.map(({ id, value }) => [id, value])));
  },
};
