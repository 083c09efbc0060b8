// Sends edits of the study one at a time and in order (see dashboard/ui/edits.py).
eigenscope.edits = (() => {
  const { actions, byId, element, post, read, set } = eigenscope;
  const MOST_UNDOS = 200;
  const undoable = [];
  const mirrors = {};
  // The props that each mirrored control was last given, by the user or by us.
  const shown = {};
  let last = Promise.resolve();
  let waiting = 0;
  let revision = 0;

  function ask(name, details) {
    // The edit before may have switched the label column, which reaches the scope a moment later.
    const scope = { ...read("scope"), label: read("label-column") ?? null };
    return post(`edits/${name}`, { scope, details });
  }

  const lastOf = (topic) => undoable.findLast((each) => !topic || each.topic === topic);

  // Takes back the latest edit, or the latest of a topic, and offers the one before.
  async function askToUndo(topic) {
    const undo = lastOf(topic);
    if (!undo) return {};
    const answer = await ask(undo.name, undo.details);
    if (answer.error) return answer;
    undoable.splice(undoable.indexOf(undo), 1);
    // The header's Undo may change what another tab shows.
    if (!topic && !answer.props.toast) eigenscope.toast(`Undid ${undo.what}.`);
    return { ...answer, props: { ...answer.props, ...undo.withdrawn, ...lastOf(undo.topic)?.offer } };
  }

  function follow({ undo, props, revision: stored = 0 }) {
    if (undo && undoable.push(undo) > MOST_UNDOS) {
      const oldest = undoable.shift();
      if (!lastOf(oldest.topic)) props = { ...oldest.withdrawn, ...props };
    }
    set("undo", { hidden: !undoable.length, title: `Undo ${lastOf()?.what ?? ""}` });
    revision = Math.max(revision, stored);
    for (const [id, each] of Object.entries({ ...props, ...undo?.offer })) set(id, each);
    // The page follows once, after the last of a run of edits.
    if (!waiting) eigenscope.followRevision(revision);
    showStored();
  }

  async function deliver(name, asking) {
    const answer = await asking();
    const refusal = byId(`${name}-refusal`);
    if (answer.error && refusal) refusal.replaceChildren(element("div", "message warning", `Not applied. ${answer.error}`));
    else if (answer.error) eigenscope.toast(answer.error, "error");
    waiting--;
    eigenscope.showSaving("edits", { busy: waiting > 0, error: answer.error === eigenscope.NOT_ANSWERING ? answer.error : undefined });
    follow(answer);
    return answer;
  }

  // Resolves to {revision, props, undo, reply} once it is saved, or to {error} once the user has been told.
  function enqueue(name, asking) {
    byId(`${name}-refusal`)?.replaceChildren();
    waiting++;
    eigenscope.showSaving("edits", { busy: true });
    const deliverNext = () => deliver(name, asking);
    last = last.then(deliverNext, deliverNext);
    return last;
  }

  const send = (name, details) => enqueue(name, () => ask(name, details));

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
  actions.undoEdit = ({ dataset: { topic } }) => enqueue(topic ?? "undo", () => askToUndo(topic));

  dash_clientside.edits = {
    saved: follow,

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

  addEventListener("keydown", (event) => {
    if (!event.repeat || event.key !== "Enter" || !event.target.closest("[data-once], .selection-form")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // Resolves to false if the last of the edits on their way was not saved.
  async function drained() {
    let saved = true;
    while (waiting) saved = !(await last).error;
    return saved;
  }

  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
  return { send, drained, busy: () => waiting > 0 };
})();
