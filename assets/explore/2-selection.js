// The selected samples: one byte per sample of the study, with undo. It outlasts a refresh.
eigenscope.selection = (() => {
  const { actions, byId, set } = eigenscope;
  const MOST_UNDOS = 50;
  const past = [];
  let now = { mask: new Uint8Array(0), origin: null };
  let visible = null;
  let sharing = null;

  const storageKey = () => `eigenscope-selection-${eigenscope.view.all().study}`;
  const stored = () => JSON.parse(sessionStorage.getItem(storageKey()));
  const count = (mask) => mask.reduce((sum, bit) => sum + bit, 0);

  // These two mirror core/analysis/masks.py.
  function pack(mask) {
    const bytes = new Uint8Array(Math.ceil(mask.length / 8));
    mask.forEach((bit, i) => (bytes[i >> 3] |= bit << (7 - (i & 7))));
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }
  function unpack(text) {
    const bytes = eigenscope.bytes(text);
    return new Uint8Array(bytes.length * 8).map((_, i) => (bytes[i >> 3] >> (7 - (i & 7))) & 1);
  }

  // Only what can be seen stays selected, so that highlight, count and tables always agree.
  function apply({ mask, origin }) {
    const seen = visible.map((bit, i) => bit & (mask[i] ?? 0));
    const size = count(seen);
    const next = size ? { mask: pack(seen), origin, size } : null;
    const changed = JSON.stringify(next) !== JSON.stringify(now.shared ?? null);
    now = { mask: seen, origin, shared: next };
    byId("selection-count").textContent = size ? `${size.toLocaleString("en")} selected` : "";
    for (const action of ["clearSelection", "undoSelection"]) {
      const idle = action === "undoSelection" ? past.length === 0 : size === 0;
      document.querySelector(`#toolbar [data-action=${action}]`).disabled = idle;
    }
    document.dispatchEvent(new Event("eigenscope:selection"));
    if (!changed) return;
    sessionStorage.setItem(storageKey(), JSON.stringify(next));
    share();
  }

  // A large study's verdict takes seconds. Selections made meanwhile wait, and only the last is sent.
  function share() {
    clearTimeout(sharing);
    const busy = document.querySelector(":is(#selection-verdict, #selection-top-markers)[data-dash-is-loading]");
    if (busy && now.shared && eigenscope.plot.answer().crowd) sharing = setTimeout(share, 100);
    else set("selection", { data: now.shared });
  }

  function choose(mask, origin = null, how = "lasso") {
    if (!visible) return;
    if (past.push(now) > MOST_UNDOS) past.shift();
    const combine = { add: (old, bit) => old | bit, subtract: (old, bit) => old & (1 - bit) }[how];
    const combined = combine && now.shared;
    if (combined) apply({ mask: now.mask.map((old, i) => combine(old, mask[i])), origin: null });
    else apply({ mask: how === "subtract" ? [] : mask, origin });
  }

  actions.clearSelection = () => choose([]);
  actions.invertSelection = () => choose(now.mask.map((bit) => 1 - bit));
  actions.undoSelection = () => past.length && apply(past.pop());

  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input:not([type=radio], [type=checkbox]), textarea");
    if (typing || eigenscope.view.all()?.tab !== "explore") return;
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) actions.undoSelection();
  });

  return {
    choose,
    unpack,
    // After a refresh on another tab there is no plot yet, but exports still need the selection.
    now: () => (visible ? now.shared : stored()) ?? null,
    hidden: () => (visible ? pack(visible.map((bit) => 1 - bit)) : ""),
    mask: () => (now.shared ? now.mask : null),
    // The plot says which samples it shows.
    restrictTo(shown) {
      const kept = visible ? null : stored();
      if (visible?.every((bit, i) => bit === shown[i])) return;
      visible = shown;
      if (now.mask.some((bit, i) => bit && !shown[i])) past.push(now);
      apply(kept ? { mask: unpack(kept.mask), origin: kept.origin } : now);
    },
  };
})();
