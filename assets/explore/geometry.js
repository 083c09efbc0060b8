// Points on the screen: projection, outlines, and what a lasso or the mouse catches.

/** The ends of each axis of the 3D box, whose samples run from 0 to 1. */
export const BOX = [-0.06, 1.06];

/** The matrix that scales each axis and then shifts it.
 * @type {(factors: number[], shifts?: number[]) => number[]} */
export const scaling = ([x, y, z], shifts = [0, 0, 0]) => [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, ...shifts, 1];

/** The perspective of a camera turned as `view` is, which looks at `centre` from `distance`. Its y runs down.
 * @param {number[]} view @param {number[]} centre @param {number} distance */
export function seenFrom(view, centre, distance) {
  const turn = [...view.slice(0, 12), 0, 0, -distance, 1];
  const perspective = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0];
  return [
    perspective,
    turn,
    scaling(
      [1, 1, 1],
      centre.map((value) => -value),
    ),
  ].reduce(multiply);
}

// Plotly sizes a scene by the plot's height alone, which spans 45 degrees.
const focalLength = (/** @type {number} */ height) => height / 2 / Math.tan(Math.PI / 8);

/** The matrix from data to pixels that Plotly will have for this scene, once it has drawn it.
 * @typedef {{x: number, y: number, z: number}} Place
 * @param {{camera: {eye: Place, center?: Place}, aspectratio: Place}} scene @param {{width: number, height: number}} size */
export function seenThrough({ camera: { eye, center = { x: 0, y: 0, z: 0 } }, aspectratio }, { width, height }) {
  const [x, y, z] = [eye.x - center.x, eye.y - center.y, eye.z - center.z];
  const [turn, tilt] = [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))];
  const [c, s, level, rise] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const view = [-s, -rise * c, level * c, 0, c, -rise * s, level * s, 0, 0, level, rise, 0];
  const sides = [aspectratio.x, aspectratio.y, aspectratio.z].map((side) => side / (BOX[1] - BOX[0]));
  return [
    scaling([focalLength(height), focalLength(height), 1], [width / 2, height / 2, 0]),
    seenFrom(view, [center.x, center.y, center.z], Math.hypot(x, y, z)),
    scaling(sides),
    scaling([1, 1, 1], [-0.5, -0.5, -0.5]),
  ].reduce(multiply);
}

/** By how much to shrink a box with these `sides`, seen from `distance`, so that however it is turned `room` pixels
 * stay free on its left and right.
 * @param {number[]} sides @param {number} distance @param {{width: number, height: number}} size @param {number} room */
export function shrinkage(sides, distance, { width, height }, room) {
  const halfAngle = Math.atan(Math.max(width / 2 - room, room) / focalLength(height));
  return Math.min(1, (distance * Math.sin(halfAngle)) / (Math.hypot(...sides) / 2));
}

/** The product of two 4 x 4 matrices, stored by columns.
 * @param {number[]} a @param {number[]} b */
export function multiply(a, b) {
  return Array.from({ length: 16 }, (_, i) =>
    [0, 1, 2, 3].reduce((sum, k) => sum + a[k * 4 + (i % 4)] * b[(i >> 2) * 4 + k], 0),
  );
}

/** Points behind the camera get NaN, so that they are neither drawn nor lassoed.
 * @param {number[]} m @param {{x: Numbers, y: Numbers, z?: Numbers}} points */
export function projected(m, { x, y, z }) {
  const [across, down, depth] = [0, 1, 2].map(() => new Float32Array(x.length));
  for (let i = 0; i < x.length; i++) {
    const height = z ? z[i] : 0;
    const w = m[3] * x[i] + m[7] * y[i] + m[11] * height + m[15];
    depth[i] = w;
    across[i] = w > 0 ? (m[0] * x[i] + m[4] * y[i] + m[8] * height + m[12]) / w : NaN;
    down[i] = w > 0 ? (m[1] * x[i] + m[5] * y[i] + m[9] * height + m[13]) / w : NaN;
  }
  return { x: across, y: down, depth };
}

/** The convex hull of [x, y] points, widened by `margin`.
 * @param {number[][]} points @returns {number[][]} */
export function hull(points, margin = 0) {
  const half = (/** @type {number[][]} */ sorted) => {
    const kept = [];
    for (const [x, y] of sorted) {
      while (kept.length > 1) {
        const [[ax, ay], [bx, by]] = kept.slice(-2);
        if ((bx - ax) * (y - ay) - (by - ay) * (x - ax) > 0) break;
        kept.pop();
      }
      kept.push([x, y]);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const corners = points.length < 3 ? points : [...half(sorted), ...half(sorted.reverse())];
  if (!margin) return corners;
  const turns = Array.from({ length: 16 }, (_, step) => (step * Math.PI) / 8);
  return hull(corners.flatMap(([x, y]) => turns.map((a) => [x + margin * Math.cos(a), y + margin * Math.sin(a)])));
}

/** Even-odd rule, on the exact path. Edges are filed by pixel row, so a point meets only a few.
 * @param {number[][]} path @param {Placed} placed @param {number} studySize */
export function samplesInside(path, { x, y, samples }, studySize) {
  const edgesByRow = new Map();
  path.forEach((from, i) => {
    const to = path[(i + 1) % path.length];
    for (let row = Math.floor(Math.min(from[1], to[1])); row <= Math.max(from[1], to[1]); row++) {
      if (!edgesByRow.has(row)) edgesByRow.set(row, []);
      edgesByRow.get(row).push([...from, ...to]);
    }
  });
  const mask = new Uint8Array(studySize);
  samples.forEach((sample, i) => {
    for (const [ax, ay, bx, by] of edgesByRow.get(Math.floor(y[i])) ?? []) {
      if (ay > y[i] !== by > y[i] && x[i] < ax + ((bx - ax) * (y[i] - ay)) / (by - ay)) mask[sample] ^= 1;
    }
  });
  return mask;
}

/** The closest sample within `reach` pixels, or null.
 * @param {number[]} place @param {Placed} placed @param {number} reach */
export function nearestSample([across, down], { x, y, samples }, reach) {
  let [nearest, least] = [-1, reach];
  samples.forEach((sample, i) => {
    const distance = Math.hypot(x[i] - across, y[i] - down);
    if (distance < least) [nearest, least] = [sample, distance];
  });
  return nearest < 0 ? null : nearest;
}
