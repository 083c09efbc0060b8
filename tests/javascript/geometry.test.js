import assert from "node:assert/strict";
import { test } from "node:test";
import { hull, multiply, nearestSample, projected, samplesInside } from "../../assets/explore/geometry.js";

const pairs = (text) => text.split(" ").map((pair) => pair.split(",").map(Number));
const placed = (points) => ({
  x: points.map(([x]) => x),
  y: points.map(([, y]) => y),
  samples: Int32Array.from(points.keys()),
});
const caught = (path, points) => [...samplesInside(pairs(path), placed(pairs(points)), pairs(points).length)];

test("a lasso takes what is inside its path, not inside its hull, and nothing off the screen", () => {
  assert.deepEqual(
    caught("0,0 30,0 30,30 20,30 20,10 10,10 10,30 0,30", "5,20 15,20 25,20 15,5 35,5 NaN,5 5,10"),
    [1, 0, 1, 1, 0, 0, 1],
  );
});

test("a lasso that crosses itself takes both loops", () => {
  assert.deepEqual(caught("0,0 20,20 20,0 0,20", "2,10 18,10 10,2 10,18"), [1, 1, 0, 0]);
});

test("a round lasso agrees with the distance from its centre", () => {
  const path = Array.from({ length: 720 }, (_, i) => [Math.cos, Math.sin].map((f) => 20 * f((i * Math.PI) / 360)));
  const points = Array.from({ length: 2500 }, (_, i) => [(i % 50) - 24.5, Math.floor(i / 50) - 24.5]);
  assert.deepEqual(
    [...samplesInside(path, placed(points), 2500)],
    points.map(([x, y]) => Number(Math.hypot(x, y) < 20)),
  );
});

test("an outline keeps only the corners, and grows by its margin", () => {
  const points = pairs("0,0 4,0 2,0 2,2 4,4 0,4");
  assert.deepEqual(hull(points), pairs("0,0 4,0 4,4 0,4"));
  assert.equal(Math.max(...hull(points, 3).map(([x]) => x)), 7);
});

test("projection divides by depth, and drops points behind the camera", () => {
  const perspective = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0];
  const shift = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1];
  const { x, y } = projected(multiply(perspective, shift), { x: [4, 4], y: [2, 2], z: [2, -2] });
  assert.deepEqual([...x, ...y], [3, NaN, 1, NaN]);
});

test("hovering finds the nearest sample within reach", () => {
  const points = placed(pairs("0,0 3,0"));
  assert.deepEqual(
    pairs("1,0 2,0 20,0").map((place) => nearestSample(place, points, 6)),
    [0, 1, null],
  );
});
