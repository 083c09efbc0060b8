// The namespace that the other scripts fill, and what they all use. Dash loads scripts in name order.
window.dash_clientside = window.dash_clientside || {};
window.eigenscope = {
  // A button with data-action="name" calls actions.name(button).
  actions: {},

  NOT_ANSWERING: "Eigenscope is not answering. Start it again, then reload this page.",

  byId: (id) => document.getElementById(id),

  read: (id, prop = "data") => dash_component_api.getLayout(id).props[prop],

  set: (id, props) => dash_clientside.set_props(id, props),

  // Makes the page show the study as of `revision`, unless it already does.
  followRevision(revision) {
    if (revision > eigenscope.read("scope").revision) eigenscope.set("revision", { data: revision });
  },

  // Text always goes in as text: it may be a user's.
  element(tag, className, text) {
    return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
  },

  // Resolves to the server's answer, or to {error} with a sentence for the user.
  async post(url, body, options = {}) {
    try {
      const headers = { "Content-Type": "application/json" };
      const answer = await fetch(url, { method: "POST", headers, body: JSON.stringify(body), ...options });
      return answer.ok ? await answer.json() : { error: `The server failed (${answer.status}). Try reloading.` };
    } catch {
      return { error: eigenscope.NOT_ANSWERING };
    }
  },

  // Runs `work` for one request at a time. Requests made meanwhile shrink to the newest.
  newestOnly(work) {
    let running = false;
    let waiting = null;
    return async (request) => {
      waiting = { request };
      if (running) return;
      running = true;
      try {
        while (waiting) {
          const next = waiting.request;
          waiting = null;
          await work(next, () => waiting !== null);
        }
      } finally {
        running = false;
      }
    };
  },

  bytes(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  },

  // The reverse of figures.theme.typed.
  numbers: ({ dtype, bdata }) => new (dtype === "i4" ? Int32Array : Float32Array)(eigenscope.bytes(bdata).buffer),

  themeColour: (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim(),
};

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-action]");
  if (target) eigenscope.actions[target.dataset.action](target, event);
});

dash_clientside.jobs = {
  timers: {},
  pollAgain(shown, id) {
    const { timers } = dash_clientside.jobs;
    clearTimeout(timers[id]);
    if (shown && !shown.done) timers[id] = setTimeout(() => eigenscope.set(id, { data: Date.now() }), 300);
  },
};
