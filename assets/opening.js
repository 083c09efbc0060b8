// The first picture, shown while the server is still loading Dash (see dashboard/web/front.py).
// It is sketched at once, then drawn by Plotly, and that plot becomes the Explore tab's.

import { byId, element, themeColour } from "./common/dom.js";
import { update, watch } from "./common/store.js";
import { until } from "./common/timing.js";
import { projected, seenThrough } from "./explore/geometry.js";
import { box } from "./explore/labels.js";
import * as painting from "./explore/painting.js";
import { firstDrawing } from "./explore/plot.js";
import "./shell/header.js";

const POINT_SIZE = 11;
const screen = byId("opening");
const holder = element("div", "plot");

/** @param {HTMLCanvasElement} canvas @param {{layout: any, points: Points}} drawing */
function sketch(canvas, { layout, points }) {
  const pen = painting.context(canvas);
  const m = seenThrough(layout.scene, layout);
  painting.splat(pen, { ...points, ...projected(m, points) }, points.x.length > 400 ? 6 : POINT_SIZE);
  const { edges, titles } = box(m);
  pen.globalCompositeOperation = "destination-over";
  pen.strokeStyle = themeColour("--grid-3d");
  pen.stroke(new Path2D(edges.map(([from, to]) => `M${from}L${to}`).join("")));
  Object.assign(pen, { font: `13px ${themeColour("--font")}`, fillStyle: themeColour("--muted"), textAlign: "center" });
  titles.forEach(({ x, y, angle }, axis) => {
    pen.save();
    pen.translate(x, y);
    pen.rotate((angle * Math.PI) / 180);
    pen.fillText(layout.scene[`${"xyz"[axis]}axis`].title.text, 0, 4);
    pen.restore();
  });
}

/** @param {{figure: Figure, camera?: object, title: string, subtitle: string}} sent */
async function show({ figure, camera, title, subtitle }) {
  const [heading, canvas] = [element("header"), element("canvas", "plot")];
  heading.append(element("h2", "", title), element("span", "", subtitle));
  screen.append(holder, canvas, heading);
  if (camera) update({ view: { camera } });
  const drawing = firstDrawing(holder, figure);
  sketch(canvas, drawing);
  screen.dataset.state = "painted";
  // Plotly holds up the page for a second without a GPU, so the sketch must be on the screen first.
  for (const _ of ["painted", "presented"]) await new Promise(requestAnimationFrame);
  if (!screen.isConnected) return;
  await drawing.render();
  canvas.remove();
}

function showIfSent() {
  const sent = byId("opening-plot");
  sent?.remove();
  if (sent) show(JSON.parse(sent.value));
}
const arrivals = new MutationObserver(showIfSent);
arrivals.observe(document.body, { childList: true });
showIfSent();

function giveWay() {
  if (!screen.isConnected) return;
  arrivals.disconnect();
  const place = byId("plot-3d");
  if ("on" in holder && place) place.replaceWith(Object.assign(holder, { id: place.id }));
  screen.remove();
}
// Dash names the study as it shows a tab, which is before any plot is asked for.
watch("view", ({ study }) => study && giveWay());
// A page that says why the study cannot be opened has no tabs.
until(() => document.querySelector("main.shown, #unopenable, ._dash-error")).then(giveWay);
