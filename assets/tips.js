// One floating box for definitions (any element with data-tip) and for samples' details.
eigenscope.tip = (() => {
  const box = Object.assign(eigenscope.element("div", ""), { id: "tip", role: "tooltip", hidden: true });

  function show(text, x, y) {
    if (!box.isConnected) document.body.append(box);
    Object.assign(box, { textContent: text, hidden: false });
    const { offsetWidth: width, offsetHeight: height } = box;
    box.style.left = `${Math.max(8, Math.min(x, innerWidth - width - 8))}px`;
    box.style.top = `${y + height + 16 > innerHeight ? y - height - 28 : y + 8}px`;
  }
  const hide = () => (box.hidden = true);

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const term = target.closest?.("[data-tip]");
      if (!term) return hide();
      const { left, bottom } = term.getBoundingClientRect();
      show(term.dataset.tip, left, bottom);
    });
  }
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  return { show, hide };
})();
