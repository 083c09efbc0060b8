// Sets of samples: one byte per sample here, one bit per sample on the way. Mirrors core/analysis/masks.py.
import { bytes } from "../common/arrays.js";

/** @param {Uint8Array} mask */
export function pack(mask) {
  const packed = new Uint8Array(Math.ceil(mask.length / 8));
  for (let i = 0; i < mask.length; i++) packed[i >> 3] |= mask[i] << (7 - (i & 7));
  return btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
export function unpack(text) {
  const packed = bytes(text);
  return new Uint8Array(packed.length * 8).map((_, i) => (packed[i >> 3] >> (7 - (i & 7))) & 1);
}

/** @param {Iterable<number>} samples @param {number} size */
export function maskOf(samples, size) {
  const mask = new Uint8Array(size);
  for (const sample of samples) mask[sample] = 1;
  return mask;
}

/** @param {Uint8Array} mask */
export const inverted = (mask) => mask.map((bit) => 1 - bit);
