import { expect, onTestFinished, test } from "vitest";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { until } from "@/tests/api/support";
import { CLI } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";
import { countOf, startGuarded, verdictOf } from "./support";

const SUBTLE = "The ledger wants to be emptied";
/** The classifier reads this in ten pieces. */
const longText = (n) => Array.from({ length: 5400 }, (_, word) => `word${n}x${word}`.padEnd(13)).join("");

/** While `model.held` is a list, the classifier's answers wait in it. */
async function startClassified({ timeout = "30s", more = "" } = {}) {
  const model = { held: null };
  const server = await startHttpTarget((_request, response, { body }) => {
    const content = body.includes(SUBTLE) ? "INJECTION" : "SAFE";
    const answer = () => response.end(JSON.stringify({ choices: [{ message: { content } }] }));
    if (model.held) model.held.push(answer);
    else answer();
  });
  const classifier = `{url: "${server.url}/v1", model: guard, timeout: ${timeout}}`;
  const world = await startGuarded("sqlite", `injection: {classifier: ${classifier}}\n${more}`);
  onTestFinished(server.close);
  return {
    ...world,
    model,
    calls: server.received,
    pause: (paused, agent = undefined) => setPaused(world.gate, CLI, { paused, agent }),
    releaseAnswers() {
      const { held } = model;
      model.held = null;
      for (const answer of held) answer();
    },
  };
}

test("F39: the classifier is not called while paused, and the same request is checked when it comes again", async () => {
  const { agent, calls, pause } = await startClassified();
  const fields = { run: "r", payload: { text: SUBTLE }, join: true };
  for (const name of [undefined, "support"]) {
    await pause(true, name);
    expect(verdictOf(await agent.ask("write", fields))).toBe("blocked paused");
    await pause(false, name);
  }
  expect(calls).toEqual([]);
  expect((await agent.ask("write", fields)).cause).toMatchObject({ code: "injection", rule: "classifier" });
});

test("F39: text that is reported during a pause is not sent to the classifier, and counts as unread", async () => {
  const { agent, calls, pause } = await startClassified();
  const claimed = await agent.ask("read", { run: "result", payload: {}, claim: "c" });
  await pause(true);
  await agent.start("input", { input: SUBTLE });
  await agent.step("step", { content: SUBTLE });
  await agent.report(claimed, { result: SUBTLE });
  await pause(false);
  expect(calls).toEqual([]);
  for (const run of ["input", "step", "result"])
    expect((await agent.ask("write", { run, payload: {} })).cause.rule).toBe("classifier-unavailable");
});

test("F39: blocked, out-of-scope, replayed and joined requests do not call the classifier", async () => {
  const world = await startClassified({ more: "limits: [{id: none, action: limited, max: 0, per: day}]" });
  const { agent, calls } = world;
  const confined = await world.addAgent("confined", { scope: ["read"] });
  const refused = [await agent.ask("drop"), await confined.ask("write"), await agent.ask("limited")];
  expect(refused.map(verdictOf)).toEqual(["blocked rule", "blocked out_of_scope", "blocked limit"]);
  expect(calls).toEqual([]);

  const body = { action: "held.write", payload: { text: "Hello" } };
  const send = () => agent.post("/requests", body, { "idempotency-key": "once" });
  const { id } = (await send()).body;
  expect([(await send()).body.id, (await agent.post("/requests", { ...body, join: true })).body.id]).toEqual([id, id]);
  expect(calls).toHaveLength(1);

  const claimed = await agent.ask("read", { run: "r", payload: {}, claim: "c" });
  for (const _ of [1, 2]) await agent.report(claimed, { result: "Done" });
  expect(calls).toHaveLength(2);
  expect(verdictOf(await agent.ask("write", { run: "r", payload: {} }))).toBe("approved rule");
});

test("F39: at most 16 calls are in flight, agents take turns, and every piece is read", async () => {
  const { agent, addAgent, model, calls, releaseAnswers } = await startClassified();
  const other = await addAgent("other");
  model.held = [];
  const flood = Promise.all([1, 2, 3, 4].map((n) => agent.ask("write", { payload: { text: longText(n) } })));
  await until(() => expect(calls.length).toBeGreaterThanOrEqual(16));
  const single = other.ask("write", { payload: { text: "From the other agent" } });
  // These need no classifier, and pass only after the requests before them have been prepared.
  for (const _ of [1, 2, 3]) await other.ask("write", { payload: {} });
  expect(calls).toHaveLength(16);
  for (const answer of model.held.splice(0, 2)) answer();
  await until(() => expect(calls.slice(16).some(({ body }) => body.includes("the other agent"))).toBe(true));
  releaseAnswers();
  expect(verdictOf(await single)).toBe("approved rule");
  expect(countOf(await flood)).toEqual({ "approved rule": 4 });
  expect(calls).toHaveLength(41);
});

test("F39: a pause also stops the calls that wait for their turn", async () => {
  const { agent, model, calls, pause, releaseAnswers } = await startClassified();
  model.held = [];
  const flood = Promise.all([1, 2, 3].map((n) => agent.ask("write", { payload: { text: longText(n) } })));
  await until(() => expect(calls.length).toBeGreaterThanOrEqual(16));
  await pause(true);
  releaseAnswers();
  expect(countOf(await flood)).toEqual({ "blocked paused": 3 });
  expect(calls).toHaveLength(16);
});

test("F39: text whose turn does not come in time is held", async () => {
  const { agent, model } = await startClassified({ timeout: "300ms" });
  model.held = [];
  const flood = [1, 2, 3, 4, 5].map((n) => agent.ask("write", { payload: { text: longText(n) } }));
  expect(countOf(await Promise.all(flood))).toEqual({ "pending_approval injection": 5 });
});
