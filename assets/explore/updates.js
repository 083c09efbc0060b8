// Keeps the eigenplot in step with its controls (see dashboard/tabs/explore/routes.py).

import { inputValues, read, set, triggeredBy, underNewName } from "../common/dash.js";
import { all, byId } from "../common/dom.js";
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
// Up to this many samples, the next κ costs so little that it is prepared straight away.
const SMALL_STUDY = 500;
const requests = new LatestWins(PATIENCE_MS);
const [slow, quiet] = [new Timer(), new Timer()];
// The last picture on the screen, whose orientation the next may keep.
/** @type {View | null} */
let before = null;
let lastAsked = "";
/** @type {string | null | undefined} */
let lastLabel;
// Plots that were asked for ahead of the user, by the text of their request.
const prepared = new Map();
const lookingAhead = new LatestWins(Infinity);

/** @param {Question} question @param {object[]} changes @param {import("../common/requests.js").Turn} turn */
async function prepare(question, changes, turn) {
  for (const change of changes) {
    const request = { ...question, view: { ...question.view, ...change, flip: [] }, before };
    // Under a name of its own, so that it takes no job from the plot.
    const answer = await turn.ask("explore/plot", { ...request, page: `${question.page} ahead` });
    if (!answer.error) prepared.set(JSON.stringify(request), answer);
  }
}

// Only methods that have a thumbnail are quick enough, and none is for a crowd.
/** @param {Question} question */
function likelyChanges({ view: { method, kappa } }) {
  const quick = state.plot && !state.plot.crowd ? all(".thumbnail").map(({ dataset }) => dataset) : [];
  const usesKappa = quick.some((each) => each.method === method && each.kappa === "True");
  const steps = usesKappa ? [kappa + 1, kappa - 1] : [];
  return {
    kappas: steps.filter((next) => next >= 2 && next <= read("kappa", "max")).map((next) => ({ kappa: next })),
    methods: quick.filter((each) => each.method !== method).map((each) => ({ method: each.method })),
  };
}

// A crowd's thumbnails need the worker, so the κ curve and the search for groups wait for them.
/** @param {string} method */
function releaseWorker(method) {
  if (!read("worker-free")) set("worker-free", { data: true });
  if (read("painted-method") !== method) set("painted-method", { data: method });
}

/** @param {Question} question @param {import("../common/requests.js").Turn} turn */
async function fetchPlot(question, turn) {
  slow.start(300, () => showStatus("busy", "Computing…"));
  const request = { ...question, before };
  const known = prepared.get(JSON.stringify(request));
  prepared.clear();
  lookingAhead.cancel();
  const answer = known ?? (await turn.ask("explore/plot", request, ({ busy }) => showStatus("busy", busy)));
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
  const { kappas, methods } = likelyChanges(question);
  const [now, later] = answer.studySize <= SMALL_STUDY ? [kappas, methods] : [[], [...kappas, ...methods]];
  lookingAhead.run((ahead) => prepare(question, now, ahead));
  quiet.start(QUIET_MS, () => {
    thumbnails.load(question, (ahead) => {
      if (answer.crowd) releaseWorker(view.method);
      return prepare(question, later, ahead);
    });
    if (answer.error) return;
    if (!read("painted")) set("painted", { data: true });
    if (!answer.crowd) releaseWorker(view.method);
  });
}

/** @param {Scope} scope @param {string} tab @param {Record<string, any>} limits @param {any[]} rest */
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
/** @param {string | null} colour @param {Choice[]} _options @param {Scope} scope */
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
