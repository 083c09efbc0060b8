// A button with data-action="name" calls actions.name(button, event).
import { within } from "./dom.js";

/** @type {Record<string, (button: any, event: MouseEvent) => unknown>} */
export const actions = {};

document.addEventListener("click", (event) => {
  const button = within(event, "[data-action]");
  if (button) actions[String(button.dataset.action)](button, event);
});
