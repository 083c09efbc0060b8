// The state that modules share. Anyone may read it, but only `update` changes it.

/** @type {State} */
const current = {
  view: {},
  theme: null,
  saving: {},
  toast: null,
  plot: null,
  painted: null,
  ranked: null,
  hiddenClasses: [],
  selection: { mask: new Uint8Array(0), origin: null, fitted: [], shared: null },
};
/** @type {{key: keyof State, listener: (value: any) => unknown}[]} */
const watchers = [];

/** @type {Readonly<State>} */
export const state = current;

/** Makes all the changes, then tells those who watch a part that is now another value.
 * @param {Partial<State>} changes */
export function update(changes) {
  const due = watchers.filter(({ key }) => key in changes && changes[key] !== current[key]);
  Object.assign(current, changes);
  for (const { key, listener } of due) listener(current[key]);
}

/** @type {<Key extends keyof State>(key: Key, listener: (value: State[Key]) => unknown) => unknown} */
export const watch = (key, listener) => watchers.push({ key, listener });

/** @type {(one: unknown, other: unknown) => boolean} */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @type {(text: string, kind?: string) => void} */
export const toast = (text, kind = "info") => update({ toast: { text, kind } });

/** @type {(source: string, status: Saving) => void} */
export const noteSaving = (source, status) => update({ saving: { ...current.saving, [source]: status } });
