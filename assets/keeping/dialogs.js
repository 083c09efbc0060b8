// The list of studies (see dashboard/studies.py), and what dialogs share.
(() => {
  const { actions, byId, set } = eigenscope;

  actions.closeDialog = (button) => button.closest("dialog").close();

  // Asks in one cell at most whether to delete. Rows are reused, so a question must never linger.
  function askIn(cell) {
    for (const each of document.querySelectorAll(".study-actions")) {
      const [offer, question] = each.children;
      offer.hidden = each === cell;
      question.hidden = each !== cell;
    }
  }

  actions.showStudies = () => {
    askIn(null);
    set("studies-status", { children: null });
    byId("studies").showModal();
  };

  actions.askToDelete = actions.stopAsking = (button) => {
    const cell = button.closest("td");
    askIn(button.dataset.action === "askToDelete" ? cell : null);
    // "Keep" gets the focus, so that a second press of Enter deletes nothing.
    cell.querySelector("div:not([hidden]) > :last-child").focus();
  };
})();
