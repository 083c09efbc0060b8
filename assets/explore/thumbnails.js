// The strip of six small pictures. They are plain canvases: a page gets few WebGL contexts.

import { actions } from "../common/actions.js";
import { numbers, range } from "../common/arrays.js";
import { set } from "../common/dash.js";
import { all, byId, element } from "../common/dom.js";
import { LatestWins } from "../common/requests.js";
import { state, watch } from "../common/store.js";
import * as selection from "../selection/selection.js";
import * as painting from "./painting.js";
import * as plot from "./plot.js";

/** @typedef {import("../common/requests.js").Turn} Turn */

const MARGIN = 7;
const GREY = 0xffb8a394;
const pictures = new Map();
// One request at a time, and none once the plot has moved on, so the plot never waits for these.
const requests = new LatestWins(Infinity);
/** @type {Question} */
let shown;
const buttons = () => all(".thumbnail");
// A picture outlasts an edit of its study, until the new one arrives.
/** @param {object} scope */
const subject = (scope) => JSON.stringify({ ...scope, revision: null });

/** @param {PageElement} button */
function pictureOf({ dataset }) {
  const picture = pictures.get(dataset.method);
  return shown && picture?.subject === subject(shown.scope) ? picture : undefined;
}

/** @param {PageElement} button */
function paint(button) {
  const canvas = button.querySelector("canvas");
  const pen = painting.context(canvas);
  const picture = pictureOf(button);
  if (!picture?.x) return;
  // The colours are the plot's, and it may have failed.
  const { samples, colours } = state.plot
    ? plot.points()
    : { ...picture, colours: new Uint32Array(picture.x.length).fill(GREY) };
  const flip = (shown.view.method === button.dataset.method && state.plot?.flip) || [];
  /** @param {Float32Array} values @param {number} size @param {boolean} reversed */
  const spread = (values, size, reversed) => {
    const [low, high] = range(values);
    return Float32Array.from(samples, (sample) => {
      const share = high > low ? (values[picture.rows[sample]] - low) / (high - low) : 0.5;
      return MARGIN + (reversed ? 1 - share : share) * (size - 2 * MARGIN);
    });
  };
  const x = spread(picture.x, canvas.clientWidth, flip.includes(1));
  const y = spread(picture.y, canvas.clientHeight, !flip.includes(2));
  const many = samples.length > 1000;
  const size = many ? 1.4 : (samples.length > 300 ? 1.2 : 1.9) * (canvas.clientHeight > 90 ? 1.3 : 1);
  (many ? painting.splat : painting.dots)(pen, { x, y, samples, colours }, size, selection.mask());
}

function showScores() {
  const scores = buttons().map((button) => pictureOf(button)?.score);
  const best = Math.max(...scores.map((score) => score?.value ?? -1));
  buttons().forEach((button, i) => {
    const label = button.querySelector(".score");
    label.textContent = pictureOf(button)?.failed ? "unavailable" : (scores[i]?.text ?? "");
    label.classList.toggle("best", scores[i]?.value === best);
  });
  const { sentence, definition } = scores.find(Boolean) ?? {};
  const meaning = Object.assign(element("span", "term", sentence), { tabIndex: 0 });
  meaning.dataset.tip = definition;
  byId("score-meaning").replaceChildren(...(sentence ? [meaning] : []));
}

/** @type {(button: PageElement, question: Question, turn: Turn) => Promise<void>} */
async function loadPicture(button, question, turn) {
  const { method, kappa: usesKappa } = button.dataset;
  const key = `${JSON.stringify(question.scope)} ${usesKappa === "True" && question.view.kappa}`;
  const isLoaded = pictures.get(method)?.key === key;
  button.ariaBusy = String(!isLoaded);
  if (isLoaded) return;
  const answer = await turn.ask("explore/thumbnail", question);
  /** @type {Record<string, any>} */
  const picture = { key, subject: subject(question.scope), failed: Boolean(answer.error) };
  if (!answer.error) {
    picture.samples = numbers(answer.samples);
    picture.rows = new Int32Array(range(picture.samples)[1] + 1).fill(-1);
    for (const [row, sample] of picture.samples.entries()) picture.rows[sample] = row;
    [picture.x, picture.y] = [numbers(answer.x), numbers(answer.y)];
  }
  pictures.set(method, picture);
  Object.assign(button, { ariaBusy: false, title: answer.error ?? "" });
  button.classList.toggle("unavailable", picture.failed);
  paint(button);
}

/** @type {typeof loadPicture} */
async function loadScore(button, question, turn) {
  const picture = pictureOf(button);
  if (picture?.x) picture.score ??= (await turn.ask("explore/score", question)).score;
  showScores();
}

/** `afterwards` is work that should wait for the thumbnails, and be dropped with them.
 * @param {Question} question @param {(turn: Turn) => unknown} afterwards */
export function load(question, afterwards) {
  requests.run(async (turn) => {
    for (const step of [loadPicture, loadScore]) {
      for (const button of buttons()) {
        await step(button, { ...question, view: { ...question.view, method: button.dataset.method } }, turn);
      }
    }
    await afterwards(turn);
  });
}

// Six pictures of a crowd take long enough to hold up the plot, so they follow it, one by one.
/** @type {number[]} */
const timers = [];
function repaint() {
  buttons().forEach((button, i) => {
    clearTimeout(timers[i]);
    if (state.plot?.crowd) timers[i] = setTimeout(paint, 250 + 60 * i, button);
    else paint(button);
  });
}
watch("selection", repaint);
actions.chooseMethod = (button) => set("method", { value: button.dataset.method });

/** @param {Question} question */
export function show(question) {
  if (question !== shown) requests.cancel();
  shown = question;
  for (const button of buttons()) button.ariaPressed = String(button.dataset.method === question.view.method);
  repaint();
  showScores();
}
