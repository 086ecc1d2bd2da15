import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "@/lib/model/time";
import { getOverview } from "@/lib/operations/requests/overview";
import { closeRun } from "@/lib/operations/runs/close";
import { resumeRun } from "@/lib/operations/runs/resume";
import { listStoppedRuns } from "@/lib/operations/runs/stopped";
import { expectProblem, times, until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { countOf, inTurn, skipTo, startGuarded, verdictOf } from "./support";

const SAME = { run: "r", payload: {}, result: "same" };
const firstLoop = (requests) => requests.findIndex(({ cause }) => cause.code === "loop") + 1;

describe.each(ENGINES)("the breaker on %s", (engine) => {
  test("F11: an outdated page answers neither a later stop of a run nor one that a colleague has closed", async () => {
    const { agent, reviewer, gate } = await startGuarded(engine, "");
    async function stop() {
      await inTurn(15, (n) => agent.perform("abc"[n % 3], SAME));
      const [{ stopEntry }] = await listStoppedRuns(gate, reviewer.actor);
      return { stopEntry, closable: true };
    }
    const answer = (operation, shown) => operation(gate, reviewer.actor, { agent: agent.name, run: "r", shown });
    const first = await stop();
    await answer(resumeRun, first);
    const second = await stop();
    for (const operation of [resumeRun, closeRun])
      await expect(answer(operation, first)).rejects.toThrow("stopped again");
    await answer(closeRun, second);
    await expect(answer(resumeRun, second)).rejects.toThrow("closed the run");
    await answer(resumeRun, { ...second, closable: false });
  });

  test("case 31: polling passes, a cycle of three stops that run only, and a person resumes it", async () => {
    let polls = 0;
    const handler = (_, response) => response.end(String(polls++));
    const { agent, reviewer, gate, decideRun, addAgent } = await startGuarded(engine, "", { handler });
    const reads = await inTurn(20, () => agent.ask("crm.get", { run: "r", payload: {}, wait: 30 }));
    expect(countOf(reads)).toEqual({ "completed rule": 20 });
    const held = await agent.ask("held.a", { run: "r" });
    await inTurn(20, () => agent.read(held.id));

    const cycle = (n) => agent.perform("abc"[n % 3], SAME);
    const calls = await inTurn(15, cycle);
    expect(firstLoop(calls)).toBe(15);
    const message = expect.stringMatching(/circuit breaker.*3 calls came 5 times.*until a person resumes/);
    const cause = { code: "loop", rule: "breaker.repeats", message };
    expect(await agent.ask("other", { run: "r" })).toMatchObject({ status: "blocked", cause });
    expect(await agent.step("r")).toMatchObject({ proceed: false, cause });
    expect(await agent.finish("r", { output: "Done" })).toEqual({ status: "failed", problems: [message] });
    expect((await agent.perform("a", { ...SAME, run: "another" })).status).toBe("completed");
    expect((await (await addAgent("billing")).perform("a", SAME)).status).toBe("completed");
    expect(await listStoppedRuns(gate, reviewer.actor)).toMatchObject([{ run: "r", status: "stopped", cause }]);
    expect((await getOverview(gate, reviewer.actor)).attention).toBe(1);

    await decideRun("r", "resume", { agent: "support" });
    expect(await listStoppedRuns(gate, reviewer.actor)).toEqual([]);
    expect(firstLoop(await inTurn(15, cycle))).toBe(15);
  });

  test("the fifth equal call trips it, also when they come at once", async () => {
    const { agent } = await startGuarded(engine);
    expect(firstLoop(await inTurn(5, () => agent.perform("a", SAME)))).toBe(5);
    const parallel = await times(10, () => agent.ask("a", { run: "parallel", payload: {} }));
    expect(countOf(parallel)).toEqual({ "approved rule": 4, "blocked loop": 6 });
  });

  test("it spares a declared poll, a cycle of five, a changing result and calls over two minutes apart", async () => {
    const { agent, clock } = await startGuarded(engine, "breaker: {repeats: 3}");
    expect(firstLoop(await inTurn(4, () => agent.perform("status", SAME)))).toBe(0);
    expect(firstLoop(await inTurn(16, (n) => agent.perform("abcde"[n % 5], SAME)))).toBe(0);
    expect(firstLoop(await inTurn(8, (n) => agent.perform("xy"[n % 2], { ...SAME, result: n % 2 && n })))).toBe(0);
    const every = (ms) =>
      inTurn(3, () => {
        clock.advance(ms);
        return agent.perform(`after ${ms}`, SAME);
      });
    expect(firstLoop(await every(2 * MINUTE + 1))).toBe(0);
    expect(firstLoop(await every(1.5 * MINUTE))).toBe(3);
  });

  test("an agent can have its own threshold, or none", async () => {
    const { agent, addAgent } = await startGuarded(
      engine,
      "agents: {support: {breaker: {repeats: 2}}, free: {breaker: off}}",
    );
    expect(firstLoop(await inTurn(2, () => agent.perform("a", SAME)))).toBe(2);
    const free = await addAgent("free");
    expect(firstLoop(await inTurn(7, () => free.perform("a", SAME)))).toBe(0);
  });

  test("without a run it blocks only the repeating call", async () => {
    const { agent, reviewer, gate, clock } = await startGuarded(engine);
    skipTo(clock, HOUR);
    const repeat = () => agent.ask("a", { payload: {} });
    const calls = await inTurn(6, repeat);
    expect(countOf(calls)).toEqual({ "approved rule": 4, "blocked loop": 2 });
    expect(calls[5].cause.message).toContain("Do something else");
    expect((await agent.ask("b")).status).toBe("approved");
    expect((await repeat()).status).toBe("approved");
    expect(await listStoppedRuns(gate, reviewer.actor)).toEqual([]);
  });

  test("one visit too many to a node stops the run; other nodes, models and repeated ids do not count", async () => {
    const { agent, decideRun } = await startGuarded(engine, "breaker: {visits: 3}");
    for (const step of [{ name: "act" }, { kind: "model" }, { id: "1" }, { id: "1" }, {}, {}])
      expect((await agent.step("r", step)).proceed).toBe(true);
    const cause = { code: "loop", rule: "breaker.visits", message: expect.stringMatching(/plan.*more than 3 times/) };
    expect(await agent.step("r")).toMatchObject({ proceed: false, cause });
    expect(verdictOf(await agent.ask("a", { run: "r" }))).toBe("blocked loop");
    await decideRun("r", "resume");
    expect((await inTurn(4, () => agent.step("r"))).map(({ proceed }) => proceed)).toEqual([true, true, true, false]);
  });

  test("a stopped run's approved requests wait for it to be resumed", async () => {
    const { agent, reviewer, target, decideRun } = await startGuarded(engine, "breaker: {visits: 1}");
    const [sent, own] = [await agent.ask("held.crm", { run: "r" }), await agent.ask("a", { run: "r" })];
    await inTurn(2, () => agent.step("r"));
    await reviewer.approve(sent);
    await until(async () => expect(verdictOf(await agent.read(sent.id))).toBe("approved loop"));
    expectProblem(await agent.claim(own), 409, "not_yet", "circuit breaker");
    expect(target.received).toEqual([]);
    await decideRun("r", "resume", { note: "It is fine" });
    expect((await agent.read(sent.id, 30)).status).toBe("completed");
    expect((await agent.claim(own)).status).toBe(200);
    expectProblem(await reviewer.post("/runs/r/resume"), 409, "wrong_status", "not stopped");
  });

  test("closing a run leaves it stopped, cancels what waits in it and takes it off the list", async () => {
    const { agent, reviewer, gate, decideRun } = await startGuarded(engine, "breaker: {visits: 1}");
    const [inside, outside] = [await agent.ask("held.a", { run: "r" }), await agent.ask("held.a")];
    expectProblem(await reviewer.post("/runs/r/close"), 409, "wrong_status");
    await inTurn(2, () => agent.step("r"));
    expect((await decideRun("r", "close")).status).toBe("stopped");
    expect((await agent.read(inside.id)).status).toBe("cancelled");
    expect((await agent.read(outside.id)).status).toBe("pending_approval");
    expect(verdictOf(await agent.ask("a", { run: "r" }))).toBe("blocked loop");
    expect(await listStoppedRuns(gate, reviewer.actor)).toEqual([]);
  });

  test("case 22: a rejected call that is sent five more times gets the reason each time, and asks nobody", async () => {
    const { agent, reviewer, clock } = await startGuarded(engine);
    const send = () => agent.ask("held.a", { run: "r", payload: {} });
    await reviewer.reject(await send(), "Wrong customer");
    const repeats = await inTurn(5, send);
    expect(countOf(repeats)).toEqual({ "rejected already_rejected": 5 });
    for (const { cause } of repeats) expect(cause.message).toMatch(/^Not run.*Do not send it again.*Wrong customer/);
    expect((await reviewer.get("/audit?outcome=pending_approval")).body.items).toHaveLength(1);
    const overdue = await agent.ask("held.b");
    clock.advance(24 * HOUR);
    expect((await agent.read(overdue.id, 30)).cause.message).toMatch(/^Not run: it expired/);
    expect((await agent.ask("drop")).cause.message).toMatch(/^Not run: rule "never" blocks it/);
  });
});
