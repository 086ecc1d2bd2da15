import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Holdpoint } from "@/sdk/src/index";
import { parse, stringify } from "@/sdk/src/json";
import { until } from "@/tests/api/support";
import { INJECTION, startMock, startProxy, startSdk } from "./support";

const echo = () => vi.fn((payload) => ({ got: payload }));

describe("a guarded function", () => {
  test("runs when a rule allows it, in two round trips, and its result is stored", async () => {
    const gate = await startSdk();
    const proxy = await startProxy(gate.url, () => {});
    const outcome = await new Holdpoint({ ...gate.settings, url: proxy.url }).guard("note", echo())({ text: "a" });
    expect(outcome).toMatchObject({ ok: true, ran: "yes", result: { got: { text: "a" } } });
    expect(await gate.requests()).toMatchObject([{ status: "completed", result: { got: { text: "a" } } }]);
    expect(proxy.received).toHaveLength(2);
  });

  test("does not run when it is blocked or rejected, and the model is told why", async () => {
    const gate = await startSdk();
    const act = echo();
    const blocked = await gate.holdpoint.guard("wipe", act)({});
    expect(blocked).toMatchObject({ ok: false, status: "blocked", ran: "no", rule: "never" });
    const rejected = await gate.holdpoint.guard("send", act)(
      {},
      { onHold: (held) => gate.reviewer.reject(held, "Too rude") },
    );
    expect(rejected).toMatchObject({ status: "rejected", ran: "no", message: expect.stringContaining("Too rude") });
    expect(act).not.toHaveBeenCalled();
  });

  test("gets the payload as approved, with its digits and types, whatever the caller changes meanwhile", async () => {
    const gate = await startSdk();
    const sent = () => ({ id: 9007199254740993n, small: 5n, double: 2 ** 60, at: new Date(0), to: ["a@example.com"] });
    const [payload, act] = [sent(), echo()];
    const outcome = gate.holdpoint.guard("send", act)(payload);
    const [held] = await gate.held();
    expect((await gate.reviewer.get(`/requests/${held.id}`)).text).toContain('{"id":9007199254740993,"small":5,');
    payload.to.push("b@example.com");
    await gate.reviewer.approve(held);
    await outcome;
    expect(act.mock.calls[0][0]).toEqual(sent());
  });

  test("waits across a restart of the server, for longer than it would retry a submission", async () => {
    const gate = await startSdk();
    const act = echo();
    let faults = 0;
    // Each lost call takes two minutes: longer than a wait and the time for retries together.
    const now = Date.now;
    const later = vi.spyOn(Date, "now").mockImplementation(() => now() + Math.min(faults, 3) * 120_000);
    onTestFinished(() => later.mockRestore());
    const proxy = await startProxy(gate.url, ({ method }) => (method === "GET" && faults++ < 3 ? "call" : undefined));
    const outcome = new Holdpoint({ ...gate.settings, url: proxy.url, retryMs: 30_000 }).guard("send", act)({ n: 1 });
    const direct = gate.holdpoint.guard("send", act)({ n: 2 });
    const held = await gate.held(2);
    await gate.stop();
    await gate.startAgain();
    for (const request of held) await until(() => gate.reviewer.approve(request));
    expect([(await outcome).ok, (await direct).ok]).toEqual([true, true]);
    expect(act).toHaveBeenCalledTimes(2);
  });

  test("waits while its claim is put off, and runs when there is room", async () => {
    const gate = await startSdk("limits: [{id: one, action: send, max: 1, per: 1h}]");
    const act = echo();
    const send = gate.holdpoint.guard("send", act);
    const first = send({ n: 1 });
    const [old] = await gate.held();
    gate.clock.advance(2 * 3_600_000);
    await send({ n: 2 }, { onHold: (held) => gate.reviewer.approve(held) });
    await gate.reviewer.approve(old);
    await vi.waitUntil(async () => (await gate.reviewer.read(old.id)).cause.code === "limit", 10_000);
    expect(act).toHaveBeenCalledTimes(1);
    gate.clock.advance(2 * 3_600_000);
    expect(await first).toMatchObject({ ok: true, result: { got: { n: 1 } } });
  });

  test.each([undefined, "key-1"])("runs once although every first answer is lost (key: %s)", async (key) => {
    const gate = await startSdk();
    const seen = new Set();
    const proxy = await startProxy(gate.url, ({ url }) => (seen.has(url) ? undefined : seen.add(url) && "answer"));
    const act = echo();
    const outcome = await new Holdpoint({ ...gate.settings, url: proxy.url }).guard("note", act)({}, { key });
    expect(outcome.ok).toBe(true);
    expect(act).toHaveBeenCalledTimes(1);
    expect(await gate.requests()).toMatchObject([{ status: "completed" }]);
  });

  test("runs once for one key, and callers at the same time or later get its result", async () => {
    const gate = await startSdk();
    const act = vi.fn(async () => ({ id: 9007199254740993n }));
    const call = (payload = {}) => gate.holdpoint.guard("note", act)(payload, { key: "k" });
    const outcomes = [...(await Promise.all([call(), call(), call()])), await call()];
    expect(outcomes.map(({ result }) => result)).toEqual(Array(4).fill({ id: 9007199254740993n }));
    expect(await call({ other: 1 })).toMatchObject({ status: "invalid", code: "idempotency_mismatch" });
    expect(act).toHaveBeenCalledTimes(1);
  });

  test("reports what it throws, and gives that back as a refusal", async () => {
    const gate = await startSdk();
    const error = new Error("Disk full");
    const outcome = await gate.holdpoint.guard("note", () => Promise.reject(error))({});
    expect(outcome).toMatchObject({
      ok: false,
      status: "failed",
      error,
      message: expect.stringContaining("Disk full"),
    });
    expect(await gate.requests()).toMatchObject([{ status: "failed", result: { error: "Disk full" } }]);
  });

  test("keeps its result when the report fails, and nothing else runs until the gate has it", async () => {
    const gate = await startSdk();
    let broken = true;
    const proxy = await startProxy(gate.url, ({ url }) => (broken && url.endsWith("/result") ? "fails" : undefined));
    const holdpoint = new Holdpoint({ ...gate.settings, url: proxy.url });
    const outcome = await holdpoint.guard("lookup", () => INJECTION)({});
    expect(outcome).toMatchObject({ ok: true, result: INJECTION, unreported: true });
    const note = holdpoint.guard("note", echo());
    expect(await note({})).toMatchObject({ status: "unavailable", ran: "no" });
    broken = false;
    expect(await note({}, { detach: true })).toMatchObject({ status: "pending_approval", code: "injection" });
    expect((await gate.requests())[0]).toMatchObject({ status: "completed", result: INJECTION });
  });

  test("keeps a result that is too large or no JSON, and the gate gets an excerpt", async () => {
    const gate = await startSdk();
    const circle = { name: "circle" };
    circle.self = circle;
    for (const result of [circle, "x".repeat(5_000_000)]) {
      const outcome = await gate.holdpoint.guard("note", () => result)({});
      expect(outcome.result === result).toBe(true);
      expect(await gate.agent.read(outcome.id)).toMatchObject({ status: "completed", result: expect.any(String) });
    }
  });

  test("is said to have run when its result misses the schema", async () => {
    const gate = await startSdk(
      "",
      "actions: {note: {resultSchema: {type: number}}}\nrules: [{id: a, action: note, effect: allow}]",
    );
    expect(await gate.holdpoint.guard("note", () => "7")({})).toMatchObject({
      status: "unverified",
      ran: "yes",
      result: "7",
    });
  });

  test("gives way to a connector, whose result it returns", async () => {
    const crm = await startMock((_request, response) =>
      response.writeHead(200, { "content-type": "application/json" }).end('{"id":9007199254740993}'),
    );
    const gate = await startSdk(
      "",
      `connectors: {crm: {type: http, baseUrl: "${crm.url}"}}\nactions: {pay: {connector: crm, call: POST /pay}}`,
    );
    const act = echo();
    const outcome = await gate.holdpoint.guard("pay", act)(
      { to: 9007199254740995n },
      { onHold: (held) => gate.reviewer.approve(held) },
    );
    expect(outcome).toMatchObject({ ok: true, result: { status: 200, body: { id: 9007199254740993n } } });
    expect(crm.received).toMatchObject([{ body: '{"to":9007199254740995}' }]);
    expect(act).not.toHaveBeenCalled();
  });

  test("runs in a dry run only if it reads", async () => {
    const gate = await startSdk();
    const [holdpoint, act] = [new Holdpoint({ ...gate.settings, dryRun: true }), echo()];
    expect(await holdpoint.guard("send", act)({}, { dryRun: false })).toMatchObject({
      status: "simulated",
      ran: "no",
      result: { id: "example" },
    });
    expect(act).not.toHaveBeenCalled();
    expect((await holdpoint.guard("lookup", act)({})).ok).toBe(true);
  });

  test("withdraws its request after a time-out or an abort, unless told to keep it", async () => {
    const gate = await startSdk();
    const send = gate.holdpoint.guard("send", echo());
    expect(await send({ n: 1 }, { timeoutMs: 50 })).toMatchObject({ status: "cancelled", ran: "no" });
    const stopper = new AbortController();
    await expect(
      send({ n: 2 }, { signal: stopper.signal, onHold: () => stopper.abort(new Error("Left")) }),
    ).rejects.toThrow("Left");
    await send({ n: 3 }, { timeoutMs: 50, keepOpen: true });
    expect((await gate.requests()).map(({ status }) => status)).toEqual(["cancelled", "cancelled", "pending_approval"]);
  });

  test("does not run when the gate is down, is something else, or will not take the call", async () => {
    const gate = await startSdk();
    const act = echo();
    const call = (settings, payload = {}) =>
      new Holdpoint({ ...gate.settings, ...settings }).guard("note", act)(payload);
    expect(await call({ key: "wrong" })).toMatchObject({ status: "invalid", code: "unauthenticated", ran: "no" });
    expect(await call({}, { amount: Number.NaN })).toMatchObject({
      code: "invalid_payload",
      message: expect.stringContaining("amount"),
    });
    const other = await startMock((_request, response) => response.end('{"claimed":true}'));
    expect(await call({ url: other.url })).toMatchObject({ status: "unavailable" });
    await gate.stop();
    expect(await call({ retryMs: 200 })).toMatchObject({ status: "unavailable" });
    expect(act).not.toHaveBeenCalled();
  });
});

test("the client reads its settings from the environment, and submits, waits and cancels", async () => {
  const gate = await startSdk();
  for (const [name, value] of Object.entries({ ...gate.agentEnv, HOLDPOINT_RUN: "nightly/1" })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const holdpoint = new Holdpoint();
  const request = await holdpoint.submit("send", { n: 1 }, { reason: "Asked for" });
  expect(request).toMatchObject({ status: "pending_approval", run: "nightly/1", reason: "Asked for" });
  expect((await holdpoint.wait(request.id, { timeoutMs: 0 })).status).toBe("pending_approval");
  const waiting = holdpoint.wait(request.id);
  await holdpoint.cancel(request.id);
  expect((await waiting).status).toBe("cancelled");
  await expect(holdpoint.wait("unknown")).rejects.toMatchObject({ name: "GateProblem", code: "not_found" });
  expect((await holdpoint.run().start("Hello")).proceed).toBe(true);
  expect(await gate.runs()).toMatchObject([{ run: "nightly/1" }]);
});

test("a run checks its input, counts usage, checks its output, and stops without a gate", async () => {
  const gate = await startSdk(
    "limits: [{id: budget, count: tokens, max: 100, per: run}]\nagents: {support: {outputSchema: {type: object}}}",
  );
  expect(await gate.holdpoint.run().start(INJECTION)).toMatchObject({ proceed: false, cause: { code: "injection" } });
  const run = gate.holdpoint.run("task");
  const step = { kind: "model", name: "m", usage: { model: "m", inputTokens: 50, outputTokens: 10 } };
  expect((await run.start("Hello")).proceed).toBe(true);
  expect((await run.step(step)).proceed).toBe(true);
  expect((await run.finish({ output: "text" })).status).toBe("invalid_output");
  expect((await run.finish({ output: {} })).status).toBe("succeeded");
  expect(await run.step(step)).toMatchObject({ proceed: false, cause: { rule: "budget" } });
  await gate.stop();
  const impatient = new Holdpoint({ ...gate.settings, retryMs: 100 }).run("task");
  expect(await impatient.step(step)).toMatchObject({ proceed: false, cause: { code: "unavailable" } });
  expect((await impatient.finish({ output: {} })).status).toBe("unavailable");
});

test("any JSON value with big integers comes back as it was sent", () => {
  const value = fc.dictionary(fc.string(), fc.oneof(fc.jsonValue(), fc.bigInt(), fc.array(fc.bigInt())));
  fc.assert(
    fc.property(value, (sent) => {
      expect(parse(stringify(sent), sent)).toEqual(sent);
    }),
    { seed: 5 },
  );
});
