// The canvas over the plot: the selection's rings, groups' outlines, a crowd's points and the lasso.
eigenscope.overlay = (() => {
  const { byId, painting, themeColour } = eigenscope;
  let stale = true;
  let lastTransform = "";
  let path = null;

  const pairs = (placed, mask) => {
    const chosen = [];
    placed.samples.forEach((sample, i) => mask[sample] && !isNaN(placed.x[i]) && chosen.push([placed.x[i], placed.y[i]]));
    return chosen;
  };

  // Each outlined group's name and outline, in pixels.
  function outlines(placed) {
    return eigenscope.plot.answer().outlines.flatMap((group) => {
      const members = pairs(placed, (group.bits ??= eigenscope.selection.unpack(group.mask)));
      return members.length ? [{ name: group.name, corners: painting.hull(members, 13) }] : [];
    });
  }

  function silhouette(ellipsoid) {
    const { x, y } = eigenscope.plot.project(ellipsoid);
    return painting.hull(Array.from(x, (across, i) => [across, y[i]]).filter(([across]) => !isNaN(across)));
  }

  function trace(pen, corners, colour, dashes = [5, 4]) {
    pen.beginPath();
    corners.forEach(([x, y]) => pen.lineTo(x, y));
    pen.closePath();
    pen.strokeStyle = pen.fillStyle = colour;
    pen.setLineDash(dashes);
    pen.stroke();
    pen.globalAlpha = 0.07;
    pen.fill("evenodd");
    pen.globalAlpha = 1;
  }

  function paint() {
    const { plot, selection } = eigenscope;
    const pen = painting.context(byId("plot-overlay"));
    const placed = plot.onScreen();
    const selected = selection.mask();
    pen.lineWidth = 1.5;
    if (plot.answer().crowd) {
      painting.splat(pen, placed, placed.x.length > 30000 ? 2 : 3, selected);
    } else if (selected) {
      const radius = placed.x.length > 400 ? 5.5 : 8;
      pen.strokeStyle = themeColour("--ink");
      pen.beginPath();
      for (const [x, y] of pairs(placed, selected)) {
        pen.moveTo(x + radius, y);
        pen.arc(x, y, radius, 0, 7);
      }
      // Erasing the insides merges overlapping rings into one outline, which hides no sample.
      pen.lineWidth = 3;
      pen.stroke();
      pen.globalCompositeOperation = "destination-out";
      pen.fill();
      Object.assign(pen, { globalCompositeOperation: "source-over", lineWidth: 1.5 });
    }
    for (const ellipsoid of plot.ellipsoids()) trace(pen, silhouette(ellipsoid), ellipsoid.color, []);
    pen.font = `600 13px ${themeColour("--font")}`;
    pen.textAlign = "center";
    for (const { name, corners } of outlines(placed)) {
      trace(pen, corners, themeColour("--muted"));
      const [x, y] = corners.reduce((top, corner) => (corner[1] < top[1] ? corner : top));
      pen.fillStyle = themeColour("--ink");
      pen.fillText(name, x, y - 6);
    }
    if (path) trace(pen, path, themeColour("--accent"));
  }

  // The camera glides on after the mouse stops, with no event, so each frame looks for a change.
  function follow() {
    requestAnimationFrame(follow);
    if (!eigenscope.plot?.ready() || eigenscope.view.all().tab !== "explore") return;
    const { plot, selection } = eigenscope;
    const transform = plot.transform().map((value) => value.toPrecision(5)).join();
    const needed = selection.mask() || plot.answer().crowd || plot.answer().outlines.length || plot.ellipsoids().length;
    if (stale || (needed && transform !== lastTransform)) paint();
    [stale, lastTransform] = [false, transform];
  }
  follow();

  const repaint = () => (stale = true);
  document.addEventListener("eigenscope:selection", repaint);

  return {
    repaint, outlines, pairs, silhouette,
    showLasso(points) {
      path = points;
      repaint();
    },
  };
})();
