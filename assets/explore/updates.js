// Keeps the eigenplot in step with its controls (see dashboard/tabs/explore/routes.py).

import { inputValues, read, set, triggeredBy, underNewName } from "../common/dash.js";
import { byId } from "../common/dom.js";
import { LatestWins } from "../common/requests.js";
import { state, update } from "../common/store.js";
import { Timer } from "../common/timing.js";
import { startView, updateView } from "../shell/view.js";
import { arrange, limitKappa } from "./controls.js";
import { chooseTool } from "./pointer.js";
import { showFailure, showPlot, showStatus, watchSize } from "./stage.js";
import * as thumbnails from "./thumbnails.js";

// A request this slow is abandoned for a newer one; quicker ones are painted on the way.
const PATIENCE_MS = 700;
const QUIET_MS = 250;
const requests = new LatestWins(PATIENCE_MS);
const [slow, quiet] = [new Timer(), new Timer()];
// The last picture on the screen, whose orientation the next may keep.
let before = null;
let lastAsked = "";
let lastLabel;

/** @param {Question} question @param {import("../common/requests.js").Turn} turn */
async function fetchPlot(question, turn) {
  slow.start(300, () => showStatus("busy", "Computing…"));
  const answer = await turn.ask("explore/plot", { ...question, before }, ({ busy }) => showStatus("busy", busy));
  slow.stop();
  const { view } = question;
  if (answer.error) showFailure(question, answer.error);
  else {
    before = { ...view, flip: answer.flip, source: answer.source };
    // A 2D zoom holds while these stay the same.
    const frame = [answer.source, view["axis-x"], view["axis-y"]].join();
    await showPlot(/** @type {Plot} */ ({ ...answer, question, frame }));
    showStatus("painted");
    updateView({ flip: answer.flip.length ? answer.flip : null });
    update({ painted: question });
  }
  if (turn.overtaken) return;
  quiet.start(QUIET_MS, () => {
    thumbnails.load(question);
    if (answer.error) return;
    if (!read("painted")) set("painted", { data: true });
    if (read("painted-method") !== view.method) set("painted-method", { data: view.method });
  });
}

function followControls(scope, tab, limits, ...rest) {
  const [initial, page] = rest.slice(-2);
  const settings = Object.fromEntries(Object.entries(inputValues(3)).map(([id, value]) => [id, value ?? null]));
  startView(initial);
  // Other tabs share κ, and are not bound by the method that Explore was left on.
  const limit = limits[tab === "explore" ? settings.method : "isomap"];
  if (limitKappa(settings.kappa, limit)) return;
  arrange(settings, limit, scope.label);
  if (settings.dims !== state.view.dims || !byId("stage").dataset.tool)
    chooseTool(settings.dims === 3 ? "move" : "lasso");
  updateView(settings);
  const asked = JSON.stringify([scope, settings]);
  if (tab !== "explore" || asked === lastAsked) return;
  if (!lastAsked) watchSize();
  const flip = lastAsked ? [] : initial.flip;
  lastAsked = asked;
  quiet.stop();
  requests.run((turn) => fetchPlot({ scope, page, view: { ...settings, flip } }, turn));
}

// A new label column takes over the colours, and choosing a column ends colouring by a gene.
export function followLabel(colour, _options, { label }) {
  const named = underNewName("colour", colour);
  if (triggeredBy("colour")) set("gene", { value: null });
  if (lastLabel !== undefined && label !== lastLabel) {
    set("gene", { value: null });
    set("colour", { value: label ?? "" });
  } else if (colour === null) set("colour", { value: named });
  lastLabel = label;
}

export { followControls as update };
