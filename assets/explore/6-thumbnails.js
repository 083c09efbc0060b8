// The strip of six small pictures. They are plain canvases: a page gets few WebGL contexts.
eigenscope.thumbnails = (() => {
  const { byId, numbers, painting, plot } = eigenscope;
  const MARGIN = 7;
  const pictures = new Map();
  const buttons = () => [...document.querySelectorAll(".thumbnail")];
  // A picture outlasts an edit of its study, until the new one arrives.
  const subject = (scope) => JSON.stringify({ ...scope, revision: null });

  function paint(button) {
    const canvas = button.querySelector("canvas");
    const pen = painting.context(canvas);
    const picture = pictures.get(button.dataset.method);
    if (!picture?.x || !plot.points()) return;
    const { samples, colours } = plot.points();
    const { view } = plot.answer().question;
    const flip = view.method === button.dataset.method ? plot.answer().flip : [];
    const spread = (values, size, reversed) => {
      const [low, high] = plot.range(values);
      return Float32Array.from(samples, (sample) => {
        const share = high > low ? (values[picture.rows[sample]] - low) / (high - low) : 0.5;
        return MARGIN + (reversed ? 1 - share : share) * (size - 2 * MARGIN);
      });
    };
    const x = spread(picture.x, canvas.clientWidth, flip.includes(1));
    const y = spread(picture.y, canvas.clientHeight, !flip.includes(2));
    const many = samples.length > 1000;
    const size = many ? 1.4 : (samples.length > 300 ? 1.2 : 1.9) * (canvas.clientHeight > 90 ? 1.3 : 1);
    (many ? painting.splat : painting.dots)(pen, { x, y, samples, colours }, size, eigenscope.selection.mask());
  }

  function showScores() {
    const scores = buttons().map(({ dataset }) => pictures.get(dataset.method)?.score);
    const best = Math.max(...scores.map((score) => score?.value ?? -1));
    buttons().forEach((button, i) => {
      const label = button.querySelector(".score");
      label.textContent = pictures.get(button.dataset.method)?.failed ? "unavailable" : (scores[i]?.text ?? "");
      label.classList.toggle("best", scores[i]?.value === best);
    });
    const { sentence, definition } = scores.find(Boolean) ?? {};
    const meaning = Object.assign(eigenscope.element("span", "term", sentence), { tabIndex: 0 });
    meaning.dataset.tip = definition;
    byId("score-meaning").replaceChildren(...(sentence ? [meaning] : []));
  }

  async function loadPicture(button, question) {
    const { method, kappa: usesKappa } = button.dataset;
    const key = `${JSON.stringify(question.scope)} ${usesKappa === "True" && question.view.kappa}`;
    if (pictures.get(method)?.key === key) return;
    button.ariaBusy = true;
    const asked = plot.answer().question;
    let answer;
    do answer = await eigenscope.post("explore/thumbnail", question);
    while (answer.busy && asked === plot.answer().question);
    if (answer.busy) return;
    const picture = { key, subject: subject(question.scope), failed: Boolean(answer.error) };
    if (!answer.error) {
      picture.rows = new Int32Array(plot.answer().studySize).fill(-1);
      numbers(answer.samples).forEach((sample, row) => (picture.rows[sample] = row));
      [picture.x, picture.y] = [numbers(answer.x), numbers(answer.y)];
    }
    pictures.set(method, picture);
    Object.assign(button, { ariaBusy: false, title: answer.error ?? "" });
    button.classList.toggle("unavailable", picture.failed);
    paint(button);
  }

  async function loadScore(button, question) {
    const picture = pictures.get(button.dataset.method);
    if (picture?.x) picture.score ??= (await eigenscope.post("explore/score", question)).score;
    showScores();
  }

  // One request at a time, and none once the plot has moved on, so the plot never waits for these.
  const load = eigenscope.newestOnly(async (question) => {
    for (const step of [loadPicture, loadScore]) {
      for (const button of buttons()) {
        if (question !== plot.answer().question) return;
        await step(button, { ...question, view: { ...question.view, method: button.dataset.method } });
      }
    }
  });

  // Six pictures of a crowd take long enough to hold up the plot, so they follow it, one by one.
  const timers = [];
  function repaint() {
    buttons().forEach((button, i) => {
      clearTimeout(timers[i]);
      if (plot.answer()?.crowd) timers[i] = setTimeout(paint, 250 + 60 * i, button);
      else paint(button);
    });
  }
  document.addEventListener("eigenscope:selection", repaint);
  eigenscope.actions.chooseMethod = (button) => eigenscope.set("method", { value: button.dataset.method });

  return {
    load,
    show({ scope, view }) {
      for (const [method, picture] of pictures) if (picture.subject !== subject(scope)) pictures.delete(method);
      for (const button of buttons()) button.ariaPressed = button.dataset.method === view.method;
      repaint();
      showScores();
    },
  };
})();
