// Arrays of numbers, as the server sends them.

/** @param {string} base64 */
export function bytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** The reverse of figures.theme.typed.
 * @param {{dtype: string, bdata: string}} typed */
export const numbers = ({ dtype, bdata }) => new (dtype === "i4" ? Int32Array : Float32Array)(bytes(bdata).buffer);

/** The lowest and highest value.
 * @param {Iterable<number>} values */
export function range(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}
