// Where words go on the picture, in pixels, so that they cover neither the samples nor each other.

import { range } from "../common/arrays.js";
import { BOX, projected } from "./geometry.js";

const [LINE, GAP] = [17, 14];
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];

/** The 3D box under the matrix `m`: the edges that lie behind the samples, and a place for each axis's title.
 * Titles stand outside the box's outline. An axis that has no edge on that outline is seen `endOn`.
 * @param {number[]} m */
export function box(m) {
  const [xs, ys, zs] = [0, 1, 2].map((axis) => CORNERS.map((i) => BOX[(i >> axis) & 1]));
  const { x, y, depth } = projected(m, { x: xs, y: ys, z: zs });
  const nearest = depth.indexOf(Math.min(...depth));
  /** @param {number} from @param {number} to */
  const edge = (from, to) => {
    const angle = Math.atan((y[to] - y[from]) / (x[to] - x[from]));
    const [across, down] = [-Math.sin(angle), Math.cos(angle)];
    const [low, high] = range(CORNERS.map((i) => across * (x[i] - x[from]) + down * (y[i] - y[from])));
    const outward = high < 0.01 ? GAP : low > -0.01 ? -GAP : 0;
    const ends = [from, to].map((i) => [x[i], y[i]]);
    return {
      ends,
      outward,
      isDrawn: outward || ![from, to].includes(nearest),
      // Readers look for a title below or to the left.
      merit: outward * (down - 0.6 * across),
      title: {
        x: (x[from] + x[to]) / 2 + outward * across,
        y: (y[from] + y[to]) / 2 + outward * down,
        angle: (angle * 180) / Math.PI,
        ends,
        endOn: false,
      },
    };
  };
  const edges = [1, 2, 4].map((step) => CORNERS.filter((i) => !(i & step)).map((i) => edge(i, i + step)));
  const aside = {
    x: Math.max(...x) + GAP,
    y: (Math.min(...y) + Math.max(...y)) / 2,
    angle: -90,
    ends: [],
    endOn: true,
  };
  return {
    edges: edges.flat().flatMap(({ isDrawn, ends }) => (isDrawn ? [ends] : [])),
    titles: edges.map(
      (four) => four.filter(({ outward }) => outward).sort((a, b) => b.merit - a.merit)[0]?.title ?? aside,
    ),
  };
}

/** The centre of each outline's name: above it, or else at the next free place around it, within `area`.
 * @param {{corners: number[][], width: number}[]} outlines
 * @param {{l: number, t: number, w: number, h: number}} area */
export function namePlaces(outlines, { l, t, w, h }) {
  /** @type {{x: number, y: number, width: number}[]} */
  const taken = [];
  /** @type {(value: number, start: number, length: number, size: number) => number} */
  const within = (value, start, length, size) => Math.max(start + size / 2, Math.min(start + length - size / 2, value));
  for (const { corners, width } of outlines) {
    const [top, bottom] = range(corners.map(([, y]) => y));
    const around = corners.toSorted((a, b) => a[1] - b[1]);
    const rings = Array.from({ length: outlines.length + 1 }, (_, ring) => (ring + 0.6) * LINE);
    const places = rings
      .flatMap((reach) => around.map(([x, y]) => [x, y < (top + bottom) / 2 ? y - reach : y + reach]))
      .map(([x, y]) => ({ x: within(x, l, w, width), y: within(y, t, h, LINE), width }));
    /** @param {{x: number, y: number}} place */
    const isFree = ({ x, y }) =>
      taken.every((other) => Math.abs(x - other.x) >= (width + other.width + GAP) / 2 || Math.abs(y - other.y) >= LINE);
    taken.push(places.find(isFree) ?? places[0]);
  }
  return taken;
}
