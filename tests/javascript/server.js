// A stand-in for `fetch`, whose requests a test answers by hand and in any order.
export const tick = () => new Promise((resolve) => setImmediate(resolve));

export function fakeServer() {
  const requests = [];
  globalThis.fetch = (url, { body, signal }) =>
    new Promise((resolve, reject) => {
      signal?.addEventListener("abort", reject);
      const after = (settle) => (value) => {
        settle(value);
        return tick();
      };
      const answer = after((json) => resolve({ ok: true, json: async () => json }));
      const fail = after((status) => resolve({ ok: false, status }));
      requests.push({ url, body: JSON.parse(body), signal, answer, fail, cut: after(reject) });
    });
  return requests;
}
