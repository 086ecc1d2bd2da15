import { describe, expect, test } from "vitest";
import { changeAgent } from "@/lib/operations/identity/change-agent";
import { inspectJobs } from "@/lib/operations/jobs/inspect";
import { expectProblem } from "@/tests/api/support";
import { ATTACK, inTurn, modelCall } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { policyWith, REPORT, startJobs } from "./support";

const RARE = "every: 300d, maxRuntime: 10m";

const loop = (agent, run) => inTurn(5, () => agent.ask("read", { run, payload: {} }));

describe.each(ENGINES)("the state of jobs on %s", (engine) => {
  test("F21: the tokens of a dry run count for its job", async () => {
    const { agent, begin, job, reviewer } = await startJobs(engine, { briefing: RARE, small: RARE });
    await agent.start("trial", { job: "briefing", dryRun: true });
    await agent.step("trial", modelCall(900));
    await begin("live", "small");
    await agent.step("live", modelCall(100));
    expect((await reviewer.get("/usage")).body.jobs).toMatchObject([
      { name: "briefing", tokens: 900, runs: 1 },
      { name: "small", tokens: 100, runs: 1 },
    ]);
    expect(await job()).toMatchObject({ state: "new", tokens: 900, history: [] });
  });

  test("F21: under an admin's dry run a job that starts is neither silent nor ok, and one that does not is silent", async () => {
    const { gate, runOnce, minutes, job, state, story, reviewer } = await startJobs(engine, "every: 10m, grace: 1m");
    await runOnce("live");
    await changeAgent(gate, CLI, { name: "support", dryRun: true });
    await minutes(10);
    expect((await runOnce("dry")).status).toBe("unproven");
    await minutes(10);
    for (const suffix of ["/start", ""]) await fetch((await job()).pingUrl + suffix);
    await minutes(9);
    expect([await state(), await story()]).toEqual(["dry_run", ["succeeded:live"]]);
    const runs = (await reviewer.get("/runs")).body.items;
    expect(runs.map(({ status }) => status)).toEqual(["unproven", "unproven", "succeeded"]);
    await minutes(3);
    expect(await state()).toBe("silent");
  });

  test("F24: a late step, request or start leaves a job's finished or hung run as it was judged", async () => {
    const { agent, begin, runOnce, minutes } = await startJobs(engine, RARE);
    await runOnce("finished");
    await begin("hung");
    await minutes(11);
    for (const [run, status] of Object.entries({ finished: "succeeded", hung: "failed" })) {
      await agent.step(run, modelCall(5));
      await agent.ask("read", { run });
      await agent.start(run);
      expect(await agent.run(run)).toMatchObject({ status, usage: { tokens: 5 } });
    }
    expect((await agent.finish("hung", REPORT)).status).toBe("succeeded");
  });

  test("F24: a job whose run a limit or the breaker has stopped says so, and is never called hung", async () => {
    const world = await startJobs(engine, RARE);
    const { agent, begin, minutes, job, notices } = world;
    const limits = "limits: [{id: budget, count: tokens, max: 100, per: run}]";
    await world.applyPolicy(policyWith({ limit: RARE, loop: RARE }) + limits);
    for (const name of ["limit", "loop"]) await begin(name, name);
    await agent.step("limit", modelCall(101));
    await loop(agent, "loop");
    for (const name of ["limit", "loop"])
      expect(await job(name)).toMatchObject({ state: "stopped", history: [{ outcome: "stopped" }] });
    await minutes(11);
    for (const fault of ["limit", "loop"])
      expect(await job(fault)).toMatchObject({ state: "failed", failedRun: { outcome: "failed", fault } });
    expect((await notices()).map(({ data }) => data.reason)).toEqual(["failed", "failed"]);
    expect((await agent.run("limit")).problems[0]).toContain('the limit "budget"');
  });

  test("F20: a job's run that has ended at its stop cannot be resumed, and a dismissal frees the next start", async () => {
    const { agent, reviewer } = await startJobs(engine, RARE);
    const start = (run) => agent.start(run, { job: "briefing", input: ATTACK });
    await start("monday");
    expect((await agent.run("monday")).resumable).toBe(true);
    await agent.finish("monday", { exitCode: 1 });
    const { findings, ...run } = await agent.run("monday");
    expect(run).toMatchObject({ status: "stopped", resumable: false, closable: true });
    expectProblem(await reviewer.post("/runs/monday/resume"), 409, "wrong_status", "has ended");
    await reviewer.post("/runs/monday/dismiss", { upTo: findings[0].entry });
    expect(await agent.run("monday")).toMatchObject({ status: "failed", closable: false, decisions: [] });
    expect((await start("tuesday")).proceed).toBe(true);
  });

  test("F20: a job's run that is resumed late does go on, with its time anew", async () => {
    const { agent, reviewer, begin, minutes, job } = await startJobs(engine, RARE);
    await begin("r");
    await loop(agent, "r");
    await minutes(11);
    expect((await reviewer.post("/runs/r/resume")).body.status).toBe("running");
    await minutes(9);
    expect((await job()).history).toMatchObject([{ outcome: "running" }]);
    await minutes(2);
    expect((await job()).history).toMatchObject([{ outcome: "hung" }]);
  });

  test("F23: a run has the exit code of its failed ping", async () => {
    const { agent, job } = await startJobs(engine, RARE);
    await fetch(`${(await job()).pingUrl}/3`);
    expect(await agent.run((await job()).failedRun.run)).toMatchObject({ status: "failed", exitCode: 3 });
  });

  test("F46: the page of jobs has 20 at a time, those in trouble first, and finds one by name", async () => {
    const names = Array.from({ length: 45 }, (_, n) => `job-${n}`);
    const { gate, runOnce } = await startJobs(engine, Object.fromEntries(names.map((name) => [name, RARE])));
    await runOnce("bad", { exitCode: 1 }, "job-44");
    const read = async (query) => {
      const page = await inspectJobs(gate, CLI, query);
      return { ...page, items: page.items.map(({ name }) => name) };
    };
    expect(await read({})).toMatchObject({
      items: ["job-44", ...names.slice(0, 19)],
      total: 45,
      next: "20",
    });
    expect(await read({ cursor: "40" })).toMatchObject({ items: names.slice(39, 44), next: null });
    expect(await read({ q: " JOB-17 " })).toMatchObject({ items: ["job-17"], total: 1 });
    await expect(read({ cursor: "-1" })).rejects.toThrow("cursor");
  });
});
