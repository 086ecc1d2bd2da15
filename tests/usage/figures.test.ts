import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { MIN_TRAFFIC } from "@/lib/records/usage/insights";
import { expectProblem } from "@/tests/api/support";
import { ATTACK, inTurn, modelCall } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { startUsage, UNPRICED } from "./support";

const JOBS = `jobs:
  poll: {agent: support, every: 15m}
  daily: {agent: support, cron: "0 7 * * *"}
  office: {agent: support, cron: "*/5 9-17 * * 1-5"}
`;

describe.each(ENGINES)("usage figures on %s", (engine) => {
  test("tokens and cost have their shares, and what is unknown or unpriced is not 0", async () => {
    const { agent, usage, runJob } = await startUsage(engine, JOBS);
    expect(await usage()).toMatchObject({ tokens: null, modelCost: null, actionCost: null, jobs: [], insights: [] });
    const run = await runJob("poll", [modelCall(400_000, 0, { cachedInputTokens: 100_000 }), modelCall(0, 100_000)]);
    await runJob("poll", []);
    await runJob("daily", [{ kind: "model" }]);
    await agent.step("chat", UNPRICED(500_000));

    const { jobs, models, agents, runs, days } = await usage();
    expect(jobs).toMatchObject([
      { name: null, tokens: 500_000, tokenShare: 0.5, modelCost: null, costShare: null, unpricedTokens: 500_000 },
      { name: "poll", cachedInputTokens: 100_000, modelCost: 2.43, costShare: 1, runs: 2, unreportedRuns: 1 },
      { name: "daily", tokens: null, tokenShare: null, modelCost: null, unreportedCalls: 1, unreportedRuns: 1 },
    ]);
    expect(models.map(({ name, tokens, modelCost }) => [name, tokens, modelCost])).toEqual([
      ["local", 500_000, null],
      ["small", 500_000, 2.43],
      [null, null, null],
    ]);
    expect(agents).toMatchObject([{ name: "support", tokens: 1_000_000, tokenShare: 1, modelCalls: 4 }]);
    expect(days.map(({ tokenShare }) => tokenShare)).toEqual([null, null, null, null, null, null, 1]);
    expect(runs).toMatchObject({
      reported: 2,
      meanTokens: 500_000,
      byModelCost: [
        { run, job: "poll", modelCost: 2.43 },
        { run: "chat", job: null, modelCost: null },
      ],
    });
  });

  test("a paid action costs once it is completed, and not when it is rejected or simulated", async () => {
    const { agent, reviewer, usage } = await startUsage(engine);
    for (const amount of [0.1, 0.2]) await agent.perform("pay", { payload: { amount }, run: "refunds" });
    await agent.ask("pay", { payload: { amount: 7 }, dryRun: true });
    await reviewer.reject(await agent.pay(50, "held.pay"));
    expect(await usage()).toMatchObject({
      actionCost: 0.3,
      actions: [
        { action: "pay", submitted: 3, completed: 2, simulated: 1, cost: 0.3 },
        { action: "held.pay", held: 1, rejected: 1, cost: null },
      ],
      runs: { byModelCost: [], byActionCost: [{ run: "refunds", actionCost: 0.3, tokens: null }] },
    });
  });

  test("decisions have their rates and times, to which a repeat that is turned away adds nothing", async () => {
    const { agent, reviewer, usage, clock } = await startUsage(engine);
    expect((await usage()).decisions).toMatchObject({ approvalRate: null, medianMs: null, p95Ms: null });
    const ask = (n) => agent.ask("held.mail", { payload: { n }, run: "r" });
    const [slow, ...quick] = await inTurn(4, ask);
    clock.advance(3 * MINUTE);
    for (const request of quick) await reviewer.approve(request);
    clock.advance(3 * HOUR);
    await reviewer.reject(slow);
    await ask(0);
    const { decisions, requests, refused } = await usage();
    expect(refused.map(({ code, count }) => `${count} ${code}`)).toEqual(["1 decision", "1 already_rejected"]);
    expect(requests).toMatchObject({ held: 4, approved: 3, rejected: 1, already_rejected: 1 });
    expect(decisions).toMatchObject({
      approvalRate: 0.75,
      rejectionRate: 0.25,
      medianMs: 4 * MINUTE,
      p95Ms: 3.6 * HOUR,
    });
  });

  test("a limit shows where it is fullest, what it refused, and the errors of what it covers", async () => {
    const limits = `${JOBS}limits:
  - {id: idle, action: nothing, max: 5, per: day}
  - {id: notes, action: crm.add, max: 2, per: 1h}
  - {id: thinking, count: tokens, max: 1000, per: run}`;
    let calls = 0;
    const handler = (_, response) => response.writeHead(calls++ === 0 ? 401 : 200).end();
    const { agent, addAgent, usage } = await startUsage(engine, limits, { handler });
    await (await addAgent("billing")).ask("crm.add", { wait: 20 });
    await inTurn(3, () => agent.ask("crm.add", { wait: 20 }));
    await agent.step("small", modelCall(100));
    await agent.start("large", { job: "poll" });
    await agent.step("large", modelCall(900));
    await agent.finish("large", { fault: "rate_limit" });
    expect((await usage()).limits).toMatchObject([
      { use: { id: "notes", used: "2" }, agent: "support", refused: 1, errors: [{ fault: "http_401", count: 1 }] },
      { use: { id: "thinking", used: "900" }, run: "large", refused: 0, errors: [{ fault: "rate_limit", count: 1 }] },
      { use: { id: "idle", used: "0" }, agent: null, refused: 0, errors: [] },
    ]);
  });

  test("a job with a large share is pointed out with what a slower schedule saves, once it is a habit", async () => {
    const { usage, runJob } = await startUsage(engine, JOBS);
    await inTurn(5, () => runJob("poll", [modelCall(200_000)]));
    // It is the only spender.
    expect((await usage()).insights).toEqual([]);
    await inTurn(4, () => runJob("office", [modelCall(250_000)]));
    const slower = { fromMs: 15 * MINUTE, toMs: HOUR, tokens: 750_000, modelCost: 2.25 };
    expect((await usage()).insights).toEqual([{ kind: "job", job: "poll", tokenShare: 0.5, repeats: null, slower }]);
    await runJob("office", [modelCall(2_000_000)]);
    expect((await usage()).insights).toMatchObject([
      { job: "office", tokenShare: 0.75, slower: { fromMs: 5 * MINUTE, toMs: 15 * MINUTE, tokens: 2_000_000 } },
    ]);
  });

  test("a job that keeps giving the same output is pointed out, and one that varies is not", async () => {
    const { usage, runJob, clock } = await startUsage(engine, JOBS);
    await inTurn(6, (n) => runJob("poll", [], n === 0 ? "One new ticket." : "Nothing new."));
    await inTurn(6, (n) => runJob("daily", [], n < 3 ? "Sunny." : `Rain, ${n} mm.`));
    await inTurn(6, () => runJob("office", [], ""));
    expect((await usage()).insights).toEqual([
      { kind: "job", job: "poll", tokenShare: null, repeats: { same: 4, of: 5 }, slower: null },
    ]);
    clock.advance(DAY);
    expect((await usage("days=1")).insights).toEqual([]);
  });

  test("a guard is pointed out from enough traffic on, until it has fired once or is switched off", async () => {
    const limits = "limits: [{id: one, action: once, max: 1, per: 1h}]\n";
    const { agent, usage, clock, change } = await startUsage(engine, limits);
    const idle = async () => (await usage("days=1")).insights.map(({ guard, id }) => id ?? guard);
    await Promise.all(Array.from({ length: MIN_TRAFFIC - 1 }, () => agent.ask("read")));
    expect(await idle()).toEqual([]);
    await agent.ask("once");
    expect(await idle()).toEqual(["never", "one", "breaker", "injection"]);
    await change(`${limits}breaker: {repeats: off, visits: off}\ninjection: {input: off, content: off}`);
    expect(await idle()).toEqual(["never", "one"]);
    await change(limits);
    await agent.ask("once");
    await agent.ask("drop");
    expect(await idle()).toEqual(["breaker", "injection"]);
    await inTurn(5, () => agent.ask("read", { payload: {}, run: "loop" }));
    await agent.step("mail", { content: ATTACK });
    clock.advance(2 * DAY);
    expect(await idle()).toEqual([]);
  });

  test("a period is some days or two dates, and anything else is refused with its cause", async () => {
    const { usage, reviewer } = await startUsage(engine);
    expect((await usage("from=2024-01-01&to=2024-12-31")).days).toHaveLength(366);
    expect(await usage("days=2&to=2024-03-01")).toMatchObject({ from: "2024-02-29", to: "2024-03-01" });
    for (const [query, cause] of Object.entries({
      "days=0": "days must be a whole number from 1 to 366",
      "days=367": "days must be a whole number from 1 to 366",
      "from=2024-02-30": "from must be a date",
      "from=2024-01-01&to=2025-01-01": "at most 366 days",
      "from=2024-01-02&to=2024-01-01": "from must not be after to",
      "from=2024-01-01&days=3": "together with days",
      "agent=support": "agent is not a known field",
    })) {
      const reply = await reviewer.get(`/usage?${query}`);
      expectProblem(reply, 400, "invalid_input");
      expect(reply.body.detail).toContain(cause);
    }
  });

  test("in CSV a name stays text, and what is unknown is an empty cell", async () => {
    const { agent, reviewer } = await startUsage(engine);
    await agent.step("r", UNPRICED(5, '=1+1;=2,"x"'));
    await agent.perform("pay", { payload: { amount: 2.5 }, run: "r" });
    const csv = async (table) => (await reviewer.get(`/usage/export?days=1&table=${table}`)).text.split("\r\n");
    expect(await csv("models")).toEqual([
      "name,tokens,tokenShare,inputTokens,cachedInputTokens,outputTokens,modelCost,costShare,unpricedTokens,modelCalls,unreportedCalls",
      `"'=1+1;'=2,""x""",5,1,5,0,0,,,5,1,0`,
      "",
    ]);
    expect((await csv("runs")).slice(1)).toEqual(['"support","r",,5,,5,2.5', ""]);
    expect((await csv("actions"))[0]).toMatch(/,unverified,cost,granted$/);
    expect(await csv("refused")).toEqual(["action,status,code,rule,count", ""]);
  });
});
