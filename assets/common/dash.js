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

/** @type {Record<string, string>} */
const lastChosen = {};

/** A dropdown drops a value that has left its options. This gives its new name, or else "".
 * @param {string} id @param {string | null} value */
export function underNewName(id, value) {
  lastChosen[id] = value ?? lastChosen[id];
  return value ?? new Map(read("renamed")).get(lastChosen[id]) ?? "";
}

// Dash calls this after every callback, and itself says nothing of a failure.
export function answered(callback, result) {
  if (result?.error && !callback.clientside_function) toast(NOT_ANSWERING, "error");
}
