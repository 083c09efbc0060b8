// Two mends to Dash's dropdown lists.
import { within } from "../common/dom.js";

const LIST = ".dash-dropdown-content";

function focusSearch() {
  /** @type {HTMLElement | null} */
  const search = document.querySelector(`${LIST} .dash-dropdown-search`);
  search?.focus();
}

// Typing in an open list goes to its search box. Dash focuses the chosen option, where text is lost.
addEventListener("focusin", (event) => {
  const cameFrom = /** @type {Element | null} */ (event.relatedTarget);
  if (within(event, LIST) && !cameFrom?.closest(LIST)) focusSearch();
});

// The key's text then lands in the box, and so does what Ctrl-V pastes. Space chooses an option.
addEventListener(
  "keydown",
  (event) => within(event, `${LIST}, .dash-dropdown`) && /^(\S|Backspace)$/.test(event.key) && focusSearch(),
  true,
);

// Dash closes a list when its value changes, so choosing the same option again would leave it open.
addEventListener(
  "click",
  (event) => {
    const again = within(event, `${LIST} [aria-selected=true] input[type=radio]`);
    again?.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
  },
  true,
);
