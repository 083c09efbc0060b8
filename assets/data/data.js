// The Data tab's list of sections: a click scrolls to one, and the one in view is marked.
(() => {
  const { actions, byId } = eigenscope;
  const section = (link) => byId(`data-section-${link.dataset.section}`);

  actions.showSection = (link) => byId("data-tab").scrollTo(0, section(link).offsetTop);

  function markSection({ target: pane }) {
    if (pane.id !== "data-tab") return;
    const links = [...document.querySelectorAll("#data-nav button")];
    const { top, height } = pane.getBoundingClientRect();
    const line = top + (pane.scrollTop + height >= pane.scrollHeight - 1 ? height : 60);
    const current = links.findLast((link) => section(link).getBoundingClientRect().top < line);
    for (const link of links) link.ariaCurrent = link === current;
  }

  document.addEventListener("scroll", markSection, true);
})();
