// Draws the report's figures one at a time, so that the text can be read meanwhile.
(async () => {
  for (const holder of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-figure]"))) {
    await new Promise((resolve) => setTimeout(resolve));
    const { data, layout } = JSON.parse(String(holder.dataset.figure));
    await Plotly.newPlot(holder, data, layout, {
      responsive: true,
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      scrollZoom: false,
      modeBarButtons: [["toImage"]],
      toImageButtonOptions: { format: "svg", filename: holder.dataset.name },
    });
  }
})();
