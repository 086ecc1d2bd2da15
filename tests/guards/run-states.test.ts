import { describe, expect, test } from "vitest";
import { eraseRun } from "@/lib/operations/erasure/erase-run";
import { changeAgent } from "@/lib/operations/identity/change-agent";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { ATTACK, modelCall, startGuarded } from "./support";

describe.each(ENGINES)("what a run says of itself on %s", (engine) => {
  test("F20: a dismissal holds for that agent and text, until the text is erased", async () => {
    const { gate, agent, addAgent, decideRun } = await startGuarded(engine);
    const proceeds = async (client, run, input = ATTACK) => (await client.start(run, { input })).proceed;
    expect(await proceeds(agent, "monday")).toBe(false);
    expect(await proceeds(agent, "before")).toBe(false);
    await decideRun("monday", "dismiss", { upTo: (await agent.run("monday")).findings[0].entry });
    expect(await proceeds(agent, "tuesday")).toBe(true);
    expect(await agent.run("tuesday")).toMatchObject({ tainted: false, findings: [] });
    expect(await proceeds(agent, "other-text", `${ATTACK} now`)).toBe(false);
    for (const name of ["supp", "support2"]) expect(await proceeds(await addAgent(name), name)).toBe(false);
    await agent.finish("monday", { output: "Done" });
    await eraseRun(gate, CLI, { agent: "support", run: "monday", confirm: true });
    expect(await proceeds(agent, "wednesday")).toBe(false);
  });

  test("F24: a late step leaves a run finished, and a new start or request takes it up again", async () => {
    const { agent } = await startGuarded(engine);
    for (const goOn of [() => agent.start("r"), () => agent.ask("read", { run: "r" })]) {
      await agent.finish("r", { output: "Done" });
      await agent.step("r", modelCall(5));
      expect((await agent.run("r")).status).toBe("succeeded");
      await goOn();
      expect((await agent.run("r")).status).toBe("running");
    }
  });

  test("F24: a run that a limit has halted is stopped, until it goes on or finishes", async () => {
    const limit = (max) => `limits: [{id: budget, count: tokens, max: ${max}, per: run}]`;
    const { agent, reviewer, change } = await startGuarded(engine, limit(100));
    for (const run of ["goes-on", "finishes"]) {
      await agent.step(run, modelCall(100));
      expect((await agent.run(run)).status).toBe("running");
      await agent.step(run, modelCall(1));
      await agent.ask("drop", { run });
      const cause = { code: "limit", rule: "budget" };
      expect(await agent.run(run)).toMatchObject({ status: "stopped", cause, resumable: false, closable: false });
      expect((await reviewer.post(`/runs/${run}/resume`)).status).toBe(409);
    }
    await agent.finish("finishes", { output: "Done" });
    expect(await agent.run("finishes")).toMatchObject({ status: "succeeded", cause: null });
    await change(limit(200));
    await agent.ask("read", { run: "goes-on" });
    expect(await agent.run("goes-on")).toMatchObject({ status: "running", cause: null });
  });

  test("F24: a run says how many of its tokens its cost leaves out", async () => {
    const { agent } = await startGuarded(engine);
    await agent.step("r", modelCall(1000));
    await agent.step("r", modelCall(70, 7, { model: "new" }));
    expect((await agent.run("r")).usage).toMatchObject({ tokens: 1077, modelCost: 0.003, unpricedTokens: 77 });
  });

  test("F22: a dry run counts the writes that ran before it began", async () => {
    const { gate, agent } = await startGuarded(engine);
    for (const action of ["write", "write", "read", "drop"]) await agent.perform(action, { run: "r" });
    expect((await agent.run("r")).liveWrites).toBeNull();
    await changeAgent(gate, CLI, { name: "support", dryRun: true });
    await agent.perform("write", { run: "r" });
    expect(await agent.run("r")).toMatchObject({ dryRun: true, liveWrites: 2 });
  });

  test("F23: a transcript keeps why an allowed write was held, and marks every step with a finding", async () => {
    const { agent, reviewer } = await startGuarded(engine);
    await agent.perform("write", { run: "r" });
    const early = await agent.ask("write", { run: "r" });
    for (const content of [ATTACK, "Harmless", ATTACK]) await agent.step("r", { content });
    await agent.claim(early);
    await reviewer.reject(await agent.read(early.id));
    await agent.post(`/requests/${(await agent.ask("write", { run: "r" })).id}/cancel`);
    const heldBy = { code: "injection", rule: expect.any(String) };
    expect((await agent.run("r")).transcript).toMatchObject([
      { status: "completed", heldBy: null },
      { status: "rejected", heldBy },
      { flags: ["injection"] },
      { flags: [] },
      { flags: ["injection"] },
      { status: "cancelled", heldBy },
    ]);
  });

  test("F23: a run says who resumed and who closed it", async () => {
    const { agent, reviewer, addUser, decideRun } = await startGuarded(engine);
    const admin = await addUser("admin@example.com", "admin");
    for (const run of ["r", "other"]) {
      await agent.start(run, { input: ATTACK });
      await decideRun(run, "resume", { note: `Go on, ${run}` });
    }
    await agent.start("r", { input: `Again: ${ATTACK}` });
    await admin.post("/runs/r/close");
    expect((await agent.run("r")).decisions).toMatchObject([
      { decision: "resume", by: reviewer.email, note: "Go on, r" },
      { decision: "close", by: admin.email, note: null },
    ]);
  });
});
