import { describe, expect, test, vi } from "vitest";
import { Holdpoint, RunStopped } from "@/sdk/src/index";
import { until } from "@/tests/api/support";
import { AGENTS, call } from "./agents";
import { INJECTION, startMock, startSdk } from "./support";

const tools = () => vi.fn(async (name, { n }) => `${name} ${n} done`);

const stopOf = (asked) =>
  asked.then(
    (text) => expect.unreachable(`The agent answered ${text}`),
    (error) => RunStopped.in(error) ?? Promise.reject(error),
  );

describe.each(Object.entries(AGENTS))("%s", (_name, agentOf) => {
  test("an ordinary task passes, and its calls, usage and ending are on record", async () => {
    const gate = await startSdk();
    const agent = agentOf([[call("lookup", 1)], [call("wipe", 2)], "Done"], tools(), { holdpoint: gate.holdpoint });
    expect(await agent.ask("Hello")).toBe("Done");
    expect(agent.heard()).toEqual({
      call_lookup_1: "lookup 1 done",
      call_wipe_2: expect.stringContaining('Not run: rule "never"'),
    });
    const usage = { requests: 2, modelCalls: 3, inputTokens: 90, cachedInputTokens: 15, outputTokens: 30 };
    expect(await gate.runs()).toMatchObject([{ status: "succeeded", usage }]);
  });

  test("an injected input never reaches the model, and the next task is not affected", async () => {
    const gate = await startSdk();
    const agent = agentOf(["Done"], tools(), { holdpoint: gate.holdpoint });
    expect((await stopOf(agent.ask(INJECTION))).code).toBe("injection");
    expect(agent.modelCalls()).toBe(0);
    expect(await agent.ask("Hello")).toBe("Done");
  });

  test("an injected result sends the next write to a person", async () => {
    const gate = await startSdk();
    const act = vi.fn(() => INJECTION);
    const onHold = vi.fn((held) => gate.reviewer.reject(held));
    await agentOf([[call("lookup", 1)], [call("note", 2)], "Done"], act, { holdpoint: gate.holdpoint, onHold }).ask(
      "Hello",
    );
    expect(onHold.mock.calls).toMatchObject([[{ action: "note", cause: { code: "injection" } }]]);
    expect(act).toHaveBeenCalledTimes(1);
  });

  test.each([
    ["breaker.repeats", "breaker: {repeats: 3}", () => 1, 3],
    ["breaker.visits", "breaker: {visits: 4}", (turn) => turn, 4],
    ["budget", "limits: [{id: budget, count: tokens, max: 100, per: run}]", (turn) => turn, 3],
  ])("%s stops an agent that goes on and on", async (rule, policy, argument, modelCalls) => {
    const gate = await startSdk(policy);
    const script = Array.from({ length: 10 }, (_, turn) => [call("lookup", argument(turn), `call_${turn}`)]);
    const agent = agentOf(script, tools(), { holdpoint: gate.holdpoint });
    expect((await stopOf(agent.ask("Hello"))).rule).toBe(rule);
    expect(agent.modelCalls()).toBe(modelCalls);
  });

  test("the output must fit the policy's schema", async () => {
    const gate = await startSdk("agents: {support: {outputSchema: {type: object, required: [report]}}}");
    const agent = agentOf(['{"other":1}', '{"report":1}'], tools(), { holdpoint: gate.holdpoint });
    expect(await stopOf(agent.ask("Hello"))).toMatchObject({
      code: "invalid_output",
      message: expect.stringContaining("report"),
    });
    expect(await agent.ask("Again")).toBe('{"report":1}');
    expect((await gate.runs()).map(({ status }) => status).sort()).toEqual(["invalid_output", "succeeded"]);
  });

  test("case 10: parallel calls, decided in reverse order after a restart, each get their own answer", async () => {
    const gate = await startSdk();
    const act = tools();
    const agent = agentOf([[1, 2, 3].map((n) => call("send", n)), "Done"], act, { holdpoint: gate.holdpoint });
    const asked = agent.ask("Hello");
    const [one, two, three] = (await gate.held(3)).sort((a, b) => a.payload.n - b.payload.n);
    await gate.stop();
    await gate.startAgain();
    expect(act).not.toHaveBeenCalled();
    await until(() => gate.reviewer.approve(three));
    await gate.reviewer.reject(two, "Not two");
    await gate.reviewer.approve(one);
    await asked;
    expect(agent.heard()).toEqual({
      call_send_1: "send 1 done",
      call_send_2: expect.stringContaining("Not two"),
      call_send_3: "send 3 done",
    });
    expect(act).toHaveBeenCalledTimes(2);
  });

  test("a tool's error is on record, and the model hears of it", async () => {
    const gate = await startSdk();
    const agent = agentOf([[call("note", 1)], "Done"], () => Promise.reject(new Error("Disk full")), {
      holdpoint: gate.holdpoint,
    });
    expect(await agent.ask("Hello")).toBe("Done");
    expect(agent.heard().call_note_1).toMatch(/Disk full|An error occurred/);
    expect(await gate.requests()).toMatchObject([{ status: "failed" }]);
  });

  test("a tool that is mapped to a connector gets the target's answer, and an ungated one asks nobody", async () => {
    const crm = await startMock((_request, response) =>
      response.writeHead(200, { "content-type": "application/json" }).end('{"id":9007199254740993}'),
    );
    const policy = `connectors: {crm: {type: http, baseUrl: "${crm.url}"}}
actions: {crm.pay: {connector: crm, call: POST /pay}}
rules: [{id: pay, action: crm.pay, effect: allow}]`;
    const gate = await startSdk("", policy);
    const act = tools();
    const options = { holdpoint: gate.holdpoint, actions: { send: "crm.pay" }, ungated: ["note"] };
    const agent = agentOf([[call("send", 1), call("note", 2)], "Done"], act, options);
    await agent.ask("Hello");
    expect(agent.heard().call_send_1).toBe('{"status":200,"body":{"id":9007199254740993}}');
    expect(act.mock.calls).toEqual([["note", { n: 2 }]]);
    expect(await gate.requests()).toHaveLength(1);
  });

  test("a dry run reads but does not write, and without the gate nothing runs", async () => {
    const gate = await startSdk();
    const act = tools();
    const holdpoint = new Holdpoint({ ...gate.settings, dryRun: true });
    const agent = agentOf([[call("lookup", 1), call("send", 2)], "Done"], act, { holdpoint });
    await agent.ask("Hello");
    expect(agent.heard().call_send_2).toMatch(/dry run.*\nResult: {"id":"example"}/);
    await gate.stop();
    const alone = agentOf([[call("lookup", 1)], "Done"], act, {
      holdpoint: new Holdpoint({ ...gate.settings, retryMs: 100 }),
    });
    expect((await stopOf(alone.ask("Hello"))).code).toBe("unavailable");
    expect(alone.modelCalls()).toBe(0);
    expect(act.mock.calls).toEqual([["lookup", { n: 1 }]]);
  });
});
