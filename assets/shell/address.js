// The page's settings as the query of its address. The reverse of dashboard/address.py.

const LONGEST_ADDRESS = 3500;

/** JSON, without quotes around plain words.
 * @param {unknown} value */
function written(value) {
  if (typeof value !== "string") return JSON.stringify(value);
  try {
    JSON.parse(value);
    return JSON.stringify(value);
  } catch {
    return value;
  }
}

/** The server reads the address from the Referer header, which browsers cut past 4,096 characters.
 * So the longest values are only named, and come from the saved settings.
 * @param {View} view */
export function addressOf(view) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(view)) {
    if (value !== null && value !== undefined) query.set(key, key === "study" ? value : written(value));
  }
  const longestFirst = [...query].sort((a, b) => b[1].length - a[1].length).map(([key]) => key);
  for (let count = 1; `${query}`.length > LONGEST_ADDRESS; count++) {
    query.delete(longestFirst[count - 1]);
    query.set("as-saved", JSON.stringify(longestFirst.slice(0, count)));
  }
  return `?${query}`;
}
