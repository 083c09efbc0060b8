// The Data tab's list of sections: a click scrolls to one, and the one in view is marked.

import { actions } from "../common/actions.js";
import { all, byId } from "../common/dom.js";

/** @param {PageElement} link */
const section = (link) => byId(`data-section-${link.dataset.section}`);
const links = () => all("#data-nav button");
/** @type {number | null} */
let jumpedTo = null;

/** @param {PageElement | undefined} current */
function mark(current) {
  for (const link of links()) link.ariaCurrent = String(link === current);
}

// The last sections cannot reach the top, so after a click the place says too little.
actions.showSection = (link) => {
  byId("data-tab").scrollTo(0, section(link).offsetTop);
  jumpedTo = byId("data-tab").scrollTop;
  mark(link);
};

/** @param {Event} event */
function markSection(event) {
  const pane = byId("data-tab");
  if (event.target !== pane || pane.scrollTop === jumpedTo) return;
  jumpedTo = null;
  const { top, height } = pane.getBoundingClientRect();
  const line = top + (pane.scrollTop + height >= pane.scrollHeight - 1 ? height : 60);
  mark(links().findLast((link) => section(link).getBoundingClientRect().top < line));
}

document.addEventListener("scroll", markSection, true);
