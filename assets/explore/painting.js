// Canvas drawing shared by the thumbnails and by the layer over the plot.

/** @param {string} hex */
const rgb = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
/** @type {(channels: number[]) => number} */
const pixel = ([red, green, blue]) => (0xff000000 | (blue << 16) | (green << 8) | red) >>> 0;
const FADED = 0x38ffffff;

// In 2D, a fixed shuffle keeps the last class from covering the others.
/** @param {number} sample */
export const flatDepth = (sample) => (sample * 0.618034) % 1;

// One 32-bit colour per point of a marker trace.
/** @param {Trace} trace */
export function colours({ marker, x }) {
  if (typeof marker.color === "string") return new Uint32Array(x.length).fill(pixel(rgb(marker.color)));
  /** @type {number[][]} */
  const stops = marker.colorscale.map((/** @type {[number, string]} */ [, hex]) => rgb(hex));
  const shades = Array.from({ length: 256 }, (_, shade) => {
    const place = (shade / 256) * (stops.length - 1);
    const [low, high] = stops.slice(Math.floor(place));
    return pixel(low.map((value, channel) => Math.round(value + (high[channel] - value) * (place % 1))));
  });
  const scale = 255 / (marker.cmax - marker.cmin);
  return new Uint32Array(x.length).map(
    (_, i) => shades[Math.max(0, Math.min(255, (marker.color[i] - marker.cmin) * scale)) | 0],
  );
}

// Whether a place, counted from -1 to 1 across and down, is inside each of Plotly's symbols.
/** @type {Record<string, (x: number, y: number) => boolean>} */
const SHAPES = {
  square: (x, y) => Math.max(x, y) < 0.8,
  circle: (x, y) => Math.hypot(x, y) < 0.95,
  diamond: (x, y) => x + y < 1,
  cross: (x, y) => Math.min(x, y) < 0.3,
  "circle-open": (x, y) => Math.abs(Math.hypot(x, y) - 0.8) < 0.25,
};
const SYMBOLS = Object.keys(SHAPES);

// One place in SHAPES per point of a marker trace.
/** @param {Trace} trace */
export const shapes = ({ marker: { symbol }, x }) =>
  Array.isArray(symbol)
    ? symbol.map((each) => SYMBOLS.indexOf(each))
    : new Uint8Array(x.length).fill(SYMBOLS.indexOf(symbol));

// Each shape's pixels, as steps from its top left corner. Under five pixels, only a square can be drawn.
/** @param {number} side @param {number} width */
function stamps(side, width) {
  /** @param {number} place */
  const offCentre = (place) => Math.abs((2 * place + 1) / side - 1);
  const cells = Array.from({ length: side * side }, (_, i) => [i % side, Math.floor(i / side)]);
  return Object.values(SHAPES).map((holds) =>
    cells.filter(([x, y]) => side < 5 || holds(offCentre(x), offCentre(y))).map(([x, y]) => y * width + x),
  );
}

// A cleared context whose units are CSS pixels.
/** @param {HTMLElement} element */
export function context(element) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

// Writes pixels directly, which stays quick for 100,000 points. Unselected points fade.
/** @param {Pen} pen @param {Painted} points @param {number} size @param {Uint8Array | null} [selected] */
export function splat(pen, points, size, selected) {
  const { x, y, depth, colours, shapes, samples } = points;
  const { width, height } = pen.canvas;
  if (!width || !height) return;
  const image = pen.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const nearest = new Float32Array(pixels.length).fill(Infinity);
  const side = Math.max(1, Math.round(size * devicePixelRatio));
  const steps = stamps(side, width);
  for (let i = 0; i < x.length; i++) {
    const left = Math.round(x[i] * devicePixelRatio - side / 2);
    const top = Math.round(y[i] * devicePixelRatio - side / 2);
    if (!(left >= 0 && top >= 0 && left + side <= width && top + side <= height)) continue;
    const faded = selected && !selected[samples[i]];
    const distance = (depth ? depth[i] : flatDepth(samples[i])) + (faded ? 1000 : 0);
    for (const step of steps[shapes?.[i] ?? 0]) {
      const at = top * width + left + step;
      if (distance > nearest[at]) continue;
      nearest[at] = distance;
      pixels[at] = faded ? colours[i] & FADED : colours[i];
    }
  }
  pen.putImageData(image, 0, 0);
}

/** @param {Pen} pen @param {Painted} points @param {number} radius @param {Uint8Array | null} selected */
export function dots(pen, { x, y, colours, samples }, radius, selected) {
  for (const faded of [true, false]) {
    pen.globalAlpha = faded ? 0.18 : 0.95;
    colours.forEach((colour, i) => {
      if (Boolean(selected && !selected[samples[i]]) !== faded) return;
      pen.fillStyle = `rgb(${colour & 255} ${(colour >> 8) & 255} ${(colour >> 16) & 255})`;
      pen.beginPath();
      pen.arc(x[i], y[i], radius + (selected && !faded ? 0.5 : 0), 0, 7);
      pen.fill();
    });
  }
}
