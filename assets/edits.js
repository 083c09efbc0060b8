// Sends edits of the study one at a time and in order (see dashboard/edits.py).
eigenscope.edits = (() => {
  const { actions, byId, element, post, read, set } = eigenscope;
  const mirrors = {};
  // The props that each mirrored control was last given, by the user or by us.
  const shown = {};
  let last = Promise.resolve();
  let waiting = 0;
  let revision = 0;

  async function deliver(name, details) {
    // The edit before may have switched the label column, which reaches the scope a moment later.
    const scope = { ...read("scope"), label: read("label-column") ?? null };
    const answer = await post(`edits/${name}`, { scope, details: typeof details === "function" ? details() : details });
    const refusal = byId(`${name}-refusal`);
    if (answer.error && refusal) refusal.replaceChildren(element("div", "message warning", `Not applied. ${answer.error}`));
    else if (answer.error) eigenscope.toast(answer.error, "error");
    revision = answer.revision ?? revision;
    waiting--;
    eigenscope.showSaving("edits", { busy: waiting > 0, error: answer.error === eigenscope.NOT_ANSWERING ? answer.error : undefined });
    for (const [id, props] of Object.entries(answer.props ?? {})) set(id, props);
    // The page follows once, after the last of a run of edits.
    if (!waiting) eigenscope.followRevision(revision);
    showStored();
    return answer;
  }

  // Resolves to {revision, props} once it is saved, or to {error} once the user has been told.
  // `details` may be a function, which is called once the earlier edits are saved.
  function send(name, details) {
    byId(`${name}-refusal`)?.replaceChildren();
    waiting++;
    eigenscope.showSaving("edits", { busy: true });
    const deliverNext = () => deliver(name, details);
    last = last.then(deliverNext, deliverNext);
    return last;
  }

  function showStored() {
    if (waiting) return;
    for (const stored of Object.values(mirrors).filter((each) => each.revision >= revision)) {
      for (const [id, props] of Object.entries(stored.props)) {
        if (JSON.stringify(props) === JSON.stringify(shown[id])) continue;
        shown[id] = props;
        set(id, props);
      }
    }
  }

  // A text box tells Dash only after a pause, so it is asked itself.
  const current = (id, prop) => (byId(id) instanceof HTMLInputElement ? byId(id).value : (read(id, prop) ?? null));

  actions.edit = (button) => {
    const { name, details, reads } = JSON.parse(button.dataset.edit);
    for (const [detail, source] of Object.entries(reads)) details[detail] = current(...source.split("."));
    send(name, details);
  };

  // The last edit may be one that is still on its way.
  actions.undoEdit = ({ dataset: { name, store } }) => send(name, () => read(store));

  dash_clientside.edits = {
    mirror(stored) {
      const { inputs_list: [store, ...controls], triggered } = dash_clientside.callback_context;
      mirrors[store.id] = stored;
      for (const { id } of controls) {
        const value = read(id, "value");
        shown[id] ??= triggered.some(({ prop_id }) => prop_id === `${id}.value`) ? stored.props[id] : { value };
        // A dropdown has no value for a moment while its options change.
        if (value === shown[id].value || value === null || value === undefined) continue;
        shown[id] = { ...shown[id], value };
        send(stored.name, { control: id, value });
      }
      showStored();
    },
  };

  function isBehind() {
    const scope = read("scope");
    return waiting > 0 || scope.revision < revision || (scope.label ?? null) !== (read("label-column") ?? null);
  }

  // These run before Dash's own listeners, and before the actions.
  addEventListener("click", (event) => {
    // A double click's second half would repeat the edit, or hit the button that took its place.
    if (event.detail > 1 && event.target.closest("[data-once]")) return event.stopPropagation();
    // Files are made from the stored study, which must first hold what the screen shows.
    const button = event.target.closest("[data-after-edits]");
    if (!button || !isBehind()) return;
    event.stopPropagation();
    setTimeout(() => button.click(), 50);
  }, true);

  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
  return { send };
})();
