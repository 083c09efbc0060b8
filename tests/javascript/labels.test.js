import assert from "node:assert/strict";
import { test } from "node:test";
import { hull, multiply, scaling, seenFrom } from "../../assets/explore/geometry.js";
import { box, namePlaces } from "../../assets/explore/labels.js";

function camera(turn, tilt) {
  const [c, s, C, S] = [turn, tilt].flatMap((degrees) => [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180)));
  const view = [c, -s * S, s * C, 0, s, c * S, -c * C, 0, 0, C, S, 0, 7, -3, 0.2, 1];
  return multiply(scaling([600, 600, 1]), seenFrom(view, [0.5, 0.5, 0.5], 2));
}
const holds = (corners, { x, y }) => !hull([...corners, [x, y]]).some(([a, b]) => a === x && b === y);

test("from every side, the box is closed and three titles stand apart outside it", () => {
  for (let turn = 0; turn < 360; turn += 15) {
    for (let tilt = -90; tilt <= 90; tilt += 15) {
      const { edges, titles } = box(camera(turn, tilt));
      const corners = edges.flat();
      assert.ok(corners.flat().every(Number.isFinite) && holds(corners, { x: 0, y: 0 }));
      const outline = hull(corners).map(String);
      outline.forEach((corner, i) => {
        assert.ok(edges.some((ends) => [corner, outline.at(i - 1)].every((end) => ends.map(String).includes(end))));
      });
      titles.forEach((title, i) => {
        assert.ok(!holds(corners, title));
        assert.ok(Math.hypot(title.x - titles.at(i - 1).x, title.y - titles.at(i - 1).y) > 80, `${turn} ${tilt}`);
      });
    }
  }
});

test("only an axis that points at the reader is said to", () => {
  const endOn = (turn, tilt) => box(camera(turn, tilt)).titles.map((title) => title.endOn);
  assert.deepEqual(endOn(0, 0), [false, true, false]);
  assert.deepEqual(endOn(40, 30), [false, false, false]);
});

test("names of groups with one outline neither overprint nor leave the plot", () => {
  const area = { l: 0, t: 0, w: 400, h: 300 };
  const outline = (x, y) => ({ corners: hull([[x, y]], 13), width: 120 });
  const [alone] = namePlaces([outline(200, 150)], area);
  assert.ok(Math.abs(alone.x - 200) < 1 && alone.y < 137 && alone.y > 120);
  const places = namePlaces(Array(8).fill(outline(10, 5)), area);
  places.forEach(({ x, y }, i) => {
    assert.ok(x >= 60 && y >= 8);
    for (const other of places.slice(0, i)) assert.ok(Math.abs(x - other.x) >= 120 || Math.abs(y - other.y) >= 15);
  });
});
