import { describe, expect, test } from "vitest";
import { exportRun } from "@/lib/operations/runs/export";
import { ATTACK, inTurn, modelCall, startGuarded } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { expectProblem, times, watchTables } from "./support";

async function exported({ gate, reviewer }, run) {
  let text = "";
  for await (const piece of await exportRun(gate, reviewer.actor, { run })) text += piece;
  return text;
}

describe.each(ENGINES)("runs on %s", (engine) => {
  test("a transcript has steps and requests in order, with the first risky one marked, and pages", async () => {
    const { agent, verify } = await startGuarded(engine);
    await agent.start("r", { input: "Tidy up", dryRun: true });
    await agent.step("r", modelCall(1000, 100));
    await agent.ask("crm.get", { run: "r", wait: 30 });
    await agent.ask("elsewhere");
    await agent.step("r", { kind: "tool", name: "Suche 🔎", content: "Found" });
    for (const action of ["held.crm", "drop"]) await agent.ask(action, { run: "r" });
    const run = await agent.run("r");
    expect(run).toMatchObject({ status: "running", dryRun: true, input: "Tidy up", usage: { requests: 3, steps: 2 } });
    expect(run.transcript).toMatchObject([
      { step: 1, kind: "model", usage: { inputTokens: 1000, cost: 0.0045 }, firstRisky: false },
      { step: 2, action: "crm.get", result: { status: 200 }, durationMs: expect.any(Number), firstRisky: false },
      { step: 3, action: "Suche 🔎", content: "Found", firstRisky: false },
      { step: 4, status: "simulated", verdict: { rule: "ask" }, call: { method: "POST" }, firstRisky: true },
      { step: 5, status: "blocked", firstRisky: false },
    ]);
    let cursor = "";
    const pages = await inTurn(3, async () => {
      const page = await agent.run("r", `limit=2&cursor=${cursor}`);
      cursor = page.next;
      return page.transcript;
    });
    expect([pages.flat(), cursor]).toEqual([run.transcript, null]);
    expect(await verify()).toMatchObject({ ok: true });
  });

  test("digits and key order reach the transcript and its export, however many pieces that takes", async () => {
    const world = await startGuarded(engine);
    const { agent } = world;
    const exact = '{"2":9007199254740993,"1":10.50}';
    await agent.start("r", `{"input":${exact}}`);
    await agent.submit(`{"action":"a","run":"r","payload":${exact}}`);
    await agent.post("/runs/r/steps", `{"kind":"tool","name":"t","content":${exact}}`);
    await agent.finish("r", `{"output":${exact}}`);
    const { text } = await agent.get("/runs/r");
    await times(3, () => agent.step("r", { content: "x".repeat(3_000_000) }));
    const whole = await exported(world, "r");
    for (const field of ["input", "payload", "content", "output"])
      for (const json of [text, whole]) expect(json.includes(`"${field}":${exact}`), field).toBe(true);
    expect((await agent.run("r")).transcript).toHaveLength(4);
    expect(JSON.parse(whole).transcript.map(({ step }) => step)).toEqual([1, 2, 3, 4, 5]);
  });

  test("a secret that an agent echoes is stored in no input, step, finding, output or error", async () => {
    const secret = "s3cr3t-of-the-crm";
    const { agent, reviewer } = await startGuarded(engine, "", { env: { HOLDPOINT_SECRET_CRM: secret } });
    await agent.start("r", { input: secret });
    await agent.step("r", { content: `${ATTACK} ${secret}` });
    await agent.finish("r", { output: { secret }, error: secret });
    expect(await agent.run("r")).toMatchObject({ input: "[redacted]", error: "[redacted]", tainted: true });
    expect((await reviewer.get("/audit/export")).text).not.toContain(secret);
  });

  test("runs list newest first; an agent has only its own, and a person names the agent where two share a name", async () => {
    const { agent, addAgent, reviewer } = await startGuarded(engine);
    const other = await addAgent("billing");
    const odd = encodeURIComponent("a/b %2F?#");
    for (const run of ["shared", odd]) await agent.start(run);
    await other.start("shared");
    const names = async (client, query = "") =>
      (await client.get(`/runs?${query}`)).body.items.map((item) => `${item.agent} ${item.run}`);
    const { next } = (await reviewer.get("/runs?limit=1")).body;
    expect(await names(reviewer, `cursor=${next}`)).toEqual(["support a/b %2F?#", "support shared"]);
    expect(await names(other)).toEqual(["billing shared"]);
    expect(await names(other, "agent=support")).toEqual([]);
    for (const path of [`/runs/${odd}`, "/runs/shared?agent=support"]) {
      expectProblem(await other.get(path), 404, "not_found");
      expect((await reviewer.get(path)).body.agent).toBe("support");
    }
    expectProblem(await reviewer.get("/runs/shared"), 400, "invalid_input", "agent is required");
  });

  test("bad input on a run's routes is named, and nothing is stored", async () => {
    const world = await startGuarded(engine);
    const { agent, reviewer } = world;
    await agent.start("r");
    const nothingStored = await watchTables(world);
    const usage = (more) => ({ model: "m", inputTokens: 1, outputTokens: 1, ...more });
    const counts = [-1, 1.5, "1", null, 1e10, {}].map((inputTokens) => usage({ inputTokens }));
    const step = {
      kind: ["request", 1],
      name: ["", "\0", "\ud800", "a".repeat(201), {}],
      id: ["", 1, "é"],
      usage: [...counts, 1, [1], {}, usage({ cachedInputTokens: 2 }), usage({ model: "\0" }), usage({ total: 2 })],
    };
    for (const [client, method, path, valid, fields] of [
      [agent, "PUT", "/runs/r", {}, { dryRun: ["true", 1], job: ["briefing"], agent: ["billing"] }],
      [agent, "POST", "/runs/r/steps", { kind: "node", name: "n" }, step],
      [agent, "POST", "/runs/r/finish", {}, { status: ["succeeded"] }],
      [reviewer, "POST", "/runs/r/resume", {}, { note: [1, "a".repeat(10_001)], agent: ["\0"] }],
      [reviewer, "POST", "/runs/r/close", {}, { agent: [1] }],
      [reviewer, "POST", "/runs/r/dismiss", { upTo: 1 }, { upTo: [undefined, 0, 1.5, "1", 1e20] }],
      [agent, "POST", "/scan", { text: "" }, { text: [undefined, 1, ["a"]] }],
    ]) {
      const send = (body, to = path) => client.send(method, to, body);
      for (const [field, values] of Object.entries({ ...fields, run: ["other"] }))
        for (const value of values)
          expectProblem(await send({ ...valid, [field]: value }), 400, "invalid_input", field);
      expectProblem(await send("{"), 400, "invalid_json");
      expectProblem(await send("[]"), 400, "invalid_input");
      expectProblem(await send(valid, `${path}?wait=1`), 400, "invalid_input", "wait");
      for (const name of path === "/scan" ? [] : ["%00", "%C3%A9", "a".repeat(201)])
        expectProblem(await send(valid, path.replace(/(?<=runs\/)r/, name)), 400, "invalid_input", "run");
    }
    for (const path of ["/runs", "/runs/r"]) {
      for (const query of ["limit=0", "limit=1001", "cursor=x", "agent=%00", "status=running"])
        expectProblem(await reviewer.get(`${path}?${query}`), 400, "invalid_input", query.split("=")[0]);
    }
    expectProblem(await agent.get("/runs/%E0%A4%A"), 400, "invalid_input", "run");
    for (const reply of [await agent.get("/runs/50%"), await reviewer.post("/runs/none/resume")])
      expectProblem(reply, 404, "not_found");
    await nothingStored();
  });
});
