import assert from "node:assert/strict";
import { test } from "node:test";
import { InOrder, LatestWins, NOT_ANSWERING, post } from "../../assets/common/requests.js";
import { fakeServer, tick } from "./server.js";

function asking(patience) {
  const [server, latest, shown, progress] = [fakeServer(), new LatestWins(patience), [], []];
  const ask = (question) => {
    latest.run(async (turn) => shown.push(await turn.ask("plot", question, ({ busy }) => progress.push(busy))));
    return tick();
  };
  return { server, latest, shown, progress, ask, asked: () => server.map(({ body }) => body) };
}

test("failures become sentences", async () => {
  const server = fakeServer();
  const answers = Promise.all([post("a", 1), post("b", 2)]);
  await server[0].fail(500);
  await server[1].cut();
  assert.deepEqual(await answers, [{ error: "The server failed (500). Try reloading." }, { error: NOT_ANSWERING }]);
});

test("an overtaken request is abandoned, and is not shown as a failure", async () => {
  const { server, shown, ask } = asking(0);
  await ask(1);
  await ask(2);
  assert.ok(server[0].signal.aborted);
  await server[1].answer({ to: 2 });
  await server[0].answer({ to: 1 });
  assert.deepEqual(shown, [{ to: 2 }]);
});

test("quick answers are shown on the way, and waiting questions shrink to the newest", async () => {
  const { server, shown, ask, asked } = asking(Infinity);
  for (const question of [1, 2, 3, 4]) await ask(question);
  assert.deepEqual(asked(), [1]);
  await server[0].answer({ to: 1 });
  await server[1].answer({ to: 4 });
  assert.deepEqual(asked(), [1, 4]);
  assert.deepEqual(shown, [{ to: 1 }, { to: 4 }]);
});

test("a slow request is given up only for a newer one, and only after the patience", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  context.mock.method(performance, "now", () => 0);
  const { server, shown, ask, asked } = asking(700);
  await ask(1);
  await ask(2);
  context.mock.timers.tick(699);
  await tick();
  assert.deepEqual(asked(), [1]);
  context.mock.timers.tick(1);
  await tick();
  context.mock.timers.tick(60000);
  await server[1].answer({ to: 2 });
  assert.deepEqual(shown, [{ to: 2 }]);
});

test("unfinished work is asked for until it is done", async () => {
  const { server, shown, progress, ask } = asking(0);
  await ask(1);
  for (const [i, answer] of [{ busy: "Half" }, { busy: "" }, { to: 1 }].entries()) await server[i].answer(answer);
  assert.deepEqual([progress, shown, server.length], [["Half", ""], [{ to: 1 }], 3]);
});

test("unfinished work is not asked for again once it is overtaken or cancelled", async () => {
  const { server, latest, shown, ask, asked } = asking(Infinity);
  await ask(1);
  await ask(2);
  await server[0].answer({ busy: true });
  latest.cancel();
  await server[1].answer({ busy: true });
  assert.deepEqual([asked(), shown], [[1, 2], []]);
});

test("a fault in one task is raised, and holds up no other", async () => {
  for (const queue of [new InOrder(), new LatestWins()]) {
    await assert.rejects(
      queue.run(() => JSON.parse("{")),
      SyntaxError,
    );
    let ran = false;
    await queue.run(() => {
      ran = true;
    });
    assert.ok(ran);
  }
});

test("tasks in order wait for each other, and idle also waits for those added later", async () => {
  const [server, queue] = [fakeServer(), new InOrder()];
  queue.run(() => post("edit", 1));
  const idle = queue.idle();
  queue.run(() => post("edit", 2));
  await tick();
  assert.equal(server.length, 1);
  await server[0].answer({ to: 1 });
  await server[1].answer({ to: 2 });
  assert.deepEqual([await idle, queue.pending], [{ to: 2 }, 0]);
});
