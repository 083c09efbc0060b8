// One floating box for definitions (any element with data-tip) and for samples' details.
import { element, within } from "../common/dom.js";

const box = Object.assign(element("div"), { id: "tip", role: "tooltip", hidden: true });

/** @param {string} text @param {number} x @param {number} y */
export function showTip(text, x, y) {
  if (!box.isConnected) document.body.append(box);
  Object.assign(box, { textContent: text, hidden: false });
  const { offsetWidth: width, offsetHeight: height } = box;
  box.style.left = `${Math.max(8, Math.min(x, innerWidth - width - 8))}px`;
  box.style.top = `${y + height + 16 > innerHeight ? y - height - 28 : y + 8}px`;
}

export function hideTip() {
  box.hidden = true;
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, (event) => {
    const term = within(event, "[data-tip]");
    if (!term) return hideTip();
    const { left, bottom } = term.getBoundingClientRect();
    showTip(String(term.dataset.tip), left, bottom);
  });
}
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
