import assert from "node:assert/strict";
import { test } from "node:test";
import { numbers, range } from "../../assets/common/arrays.js";
import { inverted, maskOf, pack, unpack } from "../../assets/selection/masks.js";
import { addressOf } from "../../assets/shell/address.js";

const query = (view) => Object.fromEntries(new URLSearchParams(addressOf(view)));

test("an address has plain words bare, and quotes those that would read as something else", () => {
  assert.deepEqual(
    query({
      study: "12",
      method: "pca",
      label: "12",
      gene: "null",
      kappa: 12,
      flip: [1],
      panel: null,
      colour: "a&b=κ",
    }),
    { study: "12", method: "pca", label: '"12"', gene: '"null"', kappa: "12", flip: "[1]", colour: "a&b=κ" },
  );
});

test("values too long for an address are only named, the longest first", () => {
  const [long, longer] = ["a".repeat(2000), "b".repeat(3000)];
  assert.deepEqual(query({ study: "s", long, longer }), { study: "s", long, "as-saved": '["longer"]' });
});

test("masks are packed as NumPy's packbits does", () => {
  const mask = maskOf([0, 2, 9], 10);
  assert.equal(pack(mask), Buffer.from([0b10100000, 0b01000000]).toString("base64"));
  assert.deepEqual(unpack(pack(mask)), maskOf([0, 2, 9], 16));
  assert.deepEqual(inverted(mask), maskOf([1, 3, 4, 5, 6, 7, 8], 10));
});

test("numbers arrive in their own type, and a range skips missing ones", () => {
  assert.deepEqual(numbers({ dtype: "i4", bdata: "AQAAAP////8=" }), Int32Array.of(1, -1));
  assert.deepEqual(numbers({ dtype: "f4", bdata: "AADAPw==" }), Float32Array.of(1.5));
  assert.deepEqual(range([2, NaN, -1]), [-1, 2]);
});
