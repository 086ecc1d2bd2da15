import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { foldUsage } from "@/lib/operations/usage/fold";
import { getUsage } from "@/lib/operations/usage/get";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { usageBetween } from "@/lib/records/usage/between";
import { READ_ENTRIES } from "@/lib/records/usage/fold";
import { MAX_NAMES, OTHER } from "@/lib/records/usage/rows";
import { until } from "@/tests/api/support";
import { driving, modelCall, skipTo } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startNode } from "@/tests/support/gate";
import { startUsage, UNPRICED, usageOf } from "./support";

const KOLKATA = 5.5 * HOUR;

describe.each(ENGINES)("roll-ups on %s", (engine) => {
  test("equal a recount of the requests and steps, with two nodes folding and one restarting", async () => {
    const world = await startUsage(engine, "timezone: Asia/Kolkata\nexpireAfter: never");
    const { agent, reviewer, clock, sql } = world;
    let other = await startNode(world.env, clock);
    const deeds = [
      (who) => who.perform("read"),
      (who) => who.ask("drop"),
      (who, n) => who.perform("pay", { payload: { amount: n / 100, n } }),
      async (who) => reviewer.approve(await who.ask("held.mail")),
      async (who) => reviewer.reject(await who.ask("held.mail")),
      (who, n) => who.step(`run-${n % 7}`, modelCall(n, 3)),
      (who, n) => who.step(`run-${n % 7}`, UNPRICED(n)),
      (_, n) => clock.advance(n * MINUTE),
      () => Promise.all([world.gate, other.gate, world.gate].map((gate) => foldUsage(gate))),
    ];
    const choice = fc.tuple(fc.integer({ min: 0, max: deeds.length - 1 }), fc.integer({ min: 1, max: 600 }));
    for (const [index, [deed, n]] of fc.sample(fc.noBias(choice), { seed: 6, numRuns: 120 }).entries()) {
      await deeds[deed](n % 2 ? agent : driving(other.api(agent.key)), n);
      if (index !== 60) continue;
      await other.stop();
      other = await startNode(world.env, clock);
    }

    const usage = await world.usage("days=30");
    expect(await usageOf(other.api(reviewer.token), "days=30")).toEqual(usage);
    const [requests, steps, decisions] = [
      await sql("select * from requests"),
      await sql("select * from steps"),
      await sql("select * from decisions"),
    ];
    const sum = (rows, ...columns) => rows.reduce((all, row) => columns.reduce((n, c) => n + Number(row[c]), all), 0);
    const count = (rows, column, value) => rows.filter((row) => row[column] === value).length;
    const on = (date, rows, column) =>
      rows.filter((row) => new Date(Number(row[column]) + KOLKATA).toISOString().startsWith(date));
    expect(usage).toMatchObject({
      behind: 0,
      tokens: sum(steps, "input_tokens", "output_tokens"),
      unpricedTokens: sum(
        steps.filter(({ cost }) => cost === null),
        "input_tokens",
      ),
      modelCost: sum(steps, "cost") / 1e9,
      actionCost: sum(requests, "cost") / 1e6,
      runs: { reported: new Set(steps.map(({ run }) => run)).size },
      requests: {
        submitted: requests.length,
        blocked: count(requests, "status", "blocked"),
        completed: count(requests, "status", "completed"),
        held: decisions.length,
        approved: count(decisions, "decision", "approve"),
        rejected: count(decisions, "decision", "reject"),
      },
    });
    expect(usage.days.filter(({ tokens }) => tokens).length).toBeGreaterThan(2);
    for (const { date, tokens, requests: counts } of usage.days) {
      expect(tokens, date).toBe(sum(on(date, steps, "at"), "input_tokens", "output_tokens") || null);
      expect(counts.submitted, date).toBe(on(date, requests, "created_at").length);
    }
    expect(usage.actions).toHaveLength(4);
    for (const { action, submitted } of usage.actions) expect(submitted).toBe(count(requests, "action", action));
    const [costliest] = await sql("select name from runs order by model_cost desc limit 1");
    expect(usage.runs.byModelCost[0].run).toBe(costliest.name);
    expect(other.faults).toEqual([]);
  });

  test("a day ends at the policy's midnight, and spans that follow each other count everything once", async () => {
    const { agent, clock, gate, usage } = await startUsage(engine, "timezone: Asia/Kolkata");
    skipTo(clock, DAY, DAY - KOLKATA - MINUTE);
    const first = clock.now();
    await agent.step("late", modelCall(10));
    clock.advance(2 * MINUTE);
    const second = clock.now();
    await agent.step("late", modelCall(200));
    await agent.ask("drop");
    expect((await usage("days=2")).days.map(({ tokens }) => tokens)).toEqual([10, 200]);
    expect(await usageBetween(gate, first - HOUR, second)).toMatchObject({ tokens: 10, blocked: [] });
    expect(await usageBetween(gate, second, second + HOUR)).toMatchObject({
      tokens: 200,
      blocked: [{ action: "drop", code: "rule", rule: "never", count: 1 }],
    });
  });

  test("an agent that invents names gets a bounded number of rows, and crowds out nobody", async () => {
    const { agent, addAgent, usage, clock } = await startUsage(engine);
    const invent = (from, count) =>
      Promise.all(
        Array.from({ length: count }, (_, n) => [
          agent.ask(`made-up-${from + n}`),
          agent.step("r", UNPRICED(1, `model-${from + n}`)),
        ]).flat(),
      );
    await invent(0, MAX_NAMES - 5);
    await usage();
    await invent(MAX_NAMES, 25);
    await agent.ask("read");
    await (await addAgent("billing")).ask("refund");
    const { actions, models, requests } = await usage();
    expect(actions).toHaveLength(MAX_NAMES + 3);
    expect(actions[0]).toMatchObject({ action: OTHER, submitted: 20 });
    expect(actions.map(({ action }) => action)).toEqual(expect.arrayContaining(["read", "refund"]));
    expect([models.length, models[0].name, requests.submitted]).toEqual([MAX_NAMES + 1, OTHER, MAX_NAMES + 22]);
    clock.advance(DAY);
    await agent.ask("new-today");
    expect((await usage("days=1")).actions).toMatchObject([{ action: "new-today" }]);
  });

  test("costs too large to add up stay at the largest amount, and the counting goes on", async () => {
    const { agent, usage } = await startUsage(engine);
    for (const n of [1, 2, 3]) {
      await agent.perform("pay", { payload: { amount: 9e9, n } });
      await usage();
    }
    expect(await usage()).toMatchObject({ actionCost: Number.MAX_SAFE_INTEGER / 1e6, requests: { completed: 3 } });
  });

  test("a reader that is far behind says so and leaves the work to the worker", async () => {
    const { gate, agent, usage, reviewer } = await startUsage(engine);
    await agent.ask("read");
    await usage();
    await gate.store.write(async (tx) => {
      for (let n = 0; n <= 3 * READ_ENTRIES; n++) appendAudit(tx, { type: "filler", actor: CLI, at: 0, data: {} });
    });
    const [early, file] = await Promise.all([getUsage(gate, CLI, {}), reviewer.get("/usage/export")]);
    expect(early.behind).toBeGreaterThan(READ_ENTRIES);
    expect([early.requests.submitted, file.body.code]).toEqual([1, "not_yet"]);
    await until(async () => expect((await usage()).behind).toBe(0));
  });
});
