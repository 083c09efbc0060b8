// Sends the columns chosen beside the survival curves (see dashboard/tabs/explore/selection/pages/survival_reading.py).
import { read, set, triggeredBy } from "../common/dash.js";
import { sendEdit } from "../edits/queue.js";

/** @param {string} time @param {string} last_seen @param {string} event @param {Record<string, string>} shown */
export function choose(time, last_seen, event, shown) {
  for (const [part, value] of Object.entries({ time, last_seen, event })) {
    // Showing a new reading sets the dropdowns too, but to what `shown` says.
    if (!value || value === shown[part] || !triggeredBy(`survival-${part}`)) continue;
    set("survival-shown", { data: { ...shown, [part]: value } });
    sendEdit("survival", { part, value, address: read("survival-address") });
  }
}

// The menu of covariates (see dashboard/ui/covariates.py).
/** @param {string | null} name */
export function adjust(name) {
  if (name) sendEdit("covariates", { name, used: true });
}
