// Figures as SVG and PNG files: on white, under a title, and named after the study.

import { actions } from "../common/actions.js";
import { read } from "../common/dash.js";
import { state } from "../common/store.js";

const PNG_SCALE = 4;
const [MARGIN, HEADING] = [16, 48];
const [INK, MUTED] = ["#1e293b", "#64748b"];

/** @param {string} tag @param {object} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {number} width @param {number} height */
const penFor = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d"));

/** @param {string} source */
async function painted(source, scale = 1) {
  const image = Object.assign(new Image(), { src: source });
  await image.decode();
  const pen = penFor(image.width * scale, image.height * scale);
  pen.drawImage(image, 0, 0, pen.canvas.width, pen.canvas.height);
  return pen;
}

// The stretches, as [start, end], over which `same(start, place)` holds.
/** @param {number} length @param {(start: number, place: number) => boolean} same */
function* runs(length, same) {
  for (let start = 0, end = 1; start < length; end++) {
    if (end < length && same(start, end)) continue;
    yield [start, end];
    start = end;
  }
}

// Plotly draws a heatmap as a bitmap, which drawing programs blur. This gives a shape per cell.
/** @param {Element} image */
async function cells(image) {
  const pen = await painted(/** @type {SVGImageElement} */ (image).href.baseVal);
  const { width, height } = pen.canvas;
  const pixels = new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer);
  /** @param {number} y */
  const row = (y) => pixels.subarray(y * width, (y + 1) * width);
  const outlines = new Map();
  for (const [top, bottom] of runs(height, (a, b) => row(a).every((pixel, x) => pixel === pixels[b * width + x]))) {
    const line = row(top);
    for (const [left, right] of runs(width, (a, b) => line[a] === line[b])) {
      if (line[left])
        outlines.set(line[left], `${outlines.get(line[left]) ?? ""}M${left} ${top}H${right}V${bottom}H${left}z`);
    }
  }
  const paths = Array.from(outlines, ([pixel, d]) => {
    const [red, green, blue, alpha] = new Uint8Array(Uint32Array.of(pixel).buffer);
    return shape("path", { d, fill: `rgb(${red},${green},${blue})`, "fill-opacity": alpha / 255 });
  });
  const [x, y, across, down] = ["x", "y", "width", "height"].map((name) => Number(image.getAttribute(name)));
  const transform = `translate(${x} ${y}) scale(${across / width} ${down / height})`;
  return shape("g", { transform, "shape-rendering": "crispEdges" }, ...paths);
}

// The heading stands outside Plotly's layout, so it moves nothing in the figure.
/** @param {SavedFigure & {subtitle: string}} figure */
async function drawing({ data, layout, width, height, title, subtitle }) {
  const text = await Plotly.toImage({ data, layout }, { format: "svg", width, height, imageDataOnly: true });
  const plot = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  for (const image of plot.querySelectorAll(".hm image")) image.replaceWith(await cells(image));
  const { family } = layout.font;
  const ruler = penFor(1, 1);
  const lines = [
    { words: title, weight: 600, size: 14, fill: INK },
    { words: subtitle, weight: 400, size: 12, fill: MUTED },
  ].map(({ words, weight, size, fill }, row) => {
    ruler.font = `${weight} ${size}px ${family}`;
    width = Math.max(width, Math.ceil(ruler.measureText(words).width));
    return shape(
      "text",
      { x: MARGIN, y: MARGIN + 12 + 18 * row, fill, "font-family": family, "font-size": size, "font-weight": weight },
      words,
    );
  });
  const size = { width: width + 2 * MARGIN, height: height + HEADING + 2 * MARGIN };
  const body = shape("g", { transform: `translate(${MARGIN} ${MARGIN + HEADING})` }, ...plot.children);
  const whole = shape(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    shape("rect", { ...size, fill: "#fff" }),
    ...lines,
    body,
  );
  return new XMLSerializer().serializeToString(whole);
}

/** @param {SavedFigure} figure @param {{name: string, format: string}} file */
export async function saveFigure(figure, { name, format }) {
  /** @type {Choice[]} */
  const studies = read("study", "options");
  const study = studies.find(({ value }) => value === state.view.study)?.label ?? "";
  const svg = await drawing({ ...figure, subtitle: [study, figure.subtitle].filter(Boolean).join(" · ") });
  let address = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  if (format === "png") {
    const { canvas } = await painted(address, PNG_SCALE);
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(await canvas.convertToBlob());
  }
  const stem = `${study.slice(0, 60)} ${name}`.match(/[\p{L}\p{N}]+/gu)?.join("-");
  Object.assign(document.createElement("a"), { href: address, download: `${stem}.${format}` }).click();
  URL.revokeObjectURL(address);
}

/** @param {Node} node */
const headingAbove = (node) =>
  document.evaluate("preceding::*[self::h2 or self::h3][1]", node).iterateNext()?.textContent;

// A figure that is too bare to stand alone carries what it lacks, or a full one, in `layout.meta`.
actions.saveFigure = (button) => {
  const plot = button.closest(".figure").querySelector(".js-plotly-plot");
  const { data, layout, clientWidth: width, clientHeight: height } = plot;
  const [title, section] = [headingAbove(plot), plot.closest(".card")?.querySelector("h2")?.textContent];
  const shown = { data, layout, width, height, title, subtitle: section === title ? "" : section };
  saveFigure({ ...shown, ...layout.meta }, button.dataset);
};
