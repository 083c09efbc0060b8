// The properties of Dash's components, and the callback that is running.
import { NOT_ANSWERING } from "./requests.js";
import { toast } from "./store.js";

/** @type {(id: string, prop?: string) => any} */
export const read = (id, prop = "data") => dash_component_api.getLayout(id).props[prop];

/** @type {(id: string, props: object) => void} */
export const set = (id, props) => dash_clientside.set_props(id, props);

/** Whether a change of this control's value is why the callback runs.
 * @param {string} id */
export const triggeredBy = (id) =>
  dash_clientside.callback_context.triggered.some(({ prop_id }) => prop_id === `${id}.value`);

/** The values of a slice of the callback's inputs, by id.
 * @type {(start?: number, end?: number) => Record<string, any>} */
export const inputValues = (start, end) =>
  Object.fromEntries(
    dash_clientside.callback_context.inputs_list.slice(start, end).map(({ id, value }) => [id, value]),
  );

/** Makes the page show the study as of `revision`, unless it already does.
 * @param {number} revision */
export function followRevision(revision) {
  if (revision > read("scope").revision) set("revision", { data: revision });
}

/** After each step of Dash's bookkeeping, every component on the page looks for a change in itself. Over half of
 * those steps change nothing that a component reads, so they are kept from them. Call this before Dash starts. */
export function skipIdleUpdates() {
  /** @type {DashStore[]} */
  const stores = [];
  stores.push = (store) => {
    const { getState, subscribe } = store;
    store.subscribe = (listener) => {
      let seen = getState();
      return subscribe(() => {
        const [before, now] = [seen, getState()];
        seen = now;
        if (Object.keys(now).some((part) => part !== "callbacks" && now[part] !== before[part])) listener();
      });
    };
    return Array.prototype.push.call(stores, store);
  };
  Object.assign(window, { dash_stores: stores });
}

/** @type {Record<string, string>} */
const lastChosen = {};

/** A dropdown drops a value that has left its options. This gives its new name, or else "".
 * @param {string} id @param {string | null} value */
export function underNewName(id, value) {
  lastChosen[id] = value ?? lastChosen[id];
  return value ?? new Map(read("renamed")).get(lastChosen[id]) ?? "";
}

const NO_AXIS = { visible: false };
// What takes the place of a result, by property. Controls and stores keep what they hold.
/** @returns {Record<string, object>} */
const emptied = () => ({
  // An element with nothing at all in it says that it is still loading.
  children: { namespace: "dash_html_components", type: "Span", props: {} },
  figure: { data: [], layout: { xaxis: NO_AXIS, yaxis: NO_AXIS, paper_bgcolor: "#0000", plot_bgcolor: "#0000" } },
  rowData: [],
  getRowsResponse: { rowData: [], rowCount: 0 },
});

/** @type {WeakMap<object, string>} Each figure as it came, since Plotly goes on to change it. */
const asSent = new WeakMap();

/** Most edits leave most figures as they were, and Dash would draw them all again.
 * @param {Record<string, {figure?: object}>} outputs */
function dropShownFigures(outputs) {
  for (const [id, props] of Object.entries(outputs)) {
    if (!props.figure) continue;
    const text = JSON.stringify(props.figure);
    if (asSent.get(dash_component_api.getLayout(id)?.props.figure) === text) delete props.figure;
    else asSent.set(props.figure, text);
  }
}

/** Dash calls this before it shows a callback's result, and would leave the last one up after a failure.
 * The result is changed in place, so that Dash still drops it if a newer one has been asked for.
 * @param {{clientside_function?: object, outputs: {id: string, property: string}[]}} callback
 * @param {{data?: Record<string, object>, error?: object}} [result] */
export function answered(callback, result) {
  if (callback.clientside_function || !result) return;
  const values = Object.values(result.data ?? {}).flatMap(Object.values);
  if (result.error) toast(NOT_ANSWERING, "error");
  else if (!values.some((value) => value?.callbackFailed)) return dropShownFigures(result.data ?? {});
  const empty = emptied();
  result.data = {};
  for (const { id, property } of callback.outputs) {
    const [prop] = property.split("@");
    if (prop in empty) result.data[id] = { ...result.data[id], [prop]: empty[prop] };
  }
}
