// Finding and making elements.

/** Null while the element's tab is not laid out.
 * @param {string} id */
export const byId = (id) => /** @type {PageElement} */ (document.getElementById(id));

/** @param {string} selector */
export const all = (selector) => /** @type {PageElement[]} */ ([...document.querySelectorAll(selector)]);

/** The element in which an event took place, if it matches.
 * @type {(event: Event, selector: string) => PageElement | null} */
export const within = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);

/** Text always goes in as text: it may be a user's.
 * @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className?: string, text?: string) => HTMLElementTagNameMap[Tag]} */
export const element = (tag, className = "", text = "") =>
  Object.assign(document.createElement(tag), { className, textContent: text });

/** @param {string} name */
export const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
