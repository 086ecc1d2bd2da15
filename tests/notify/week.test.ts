import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { eventually } from "@/tests/execution/world";
import { ENGINES } from "@/tests/support/engines";
import { startChannels } from "./support";

const POLICY = `
timezone: Europe/Berlin
actions:
  ticket.list: {connector: crm, call: GET /tickets, readOnly: true, retry: {firstDelay: 1m}}
  invoice.push: {connector: crm, call: POST /invoices, cost: 2.5}
rules:
  - {id: routine, action: [ticket.list, invoice.push], effect: allow}
  - {id: no-drops, action: db.drop, effect: block}
models:
  small: {input: 3, cachedInput: 0.3, output: 15}
jobs:
  briefing: {agent: support, cron: "0 7 * * *"}
  triage: {agent: support, cron: "0 6,18 * * *", requires: [ticket.list]}
  invoices: {agent: support, cron: "0 20 * * *", requires: [invoice.push]}
`;

const MONDAY = Date.parse("2099-01-05T00:00:00+01:00");
const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const stamp = new Intl.DateTimeFormat("en-GB", {
  timeZone: "Europe/Berlin",
  weekday: "short",
  hour: "2-digit",
  minute: "2-digit",
});

describe.each(ENGINES)("%s", (engine) => {
  test("a week with rate limits, one expired token and one silent job sends exactly these messages", async () => {
    const world = await startChannels(engine, { policy: POLICY, at: new Date(MONDAY).toISOString() });
    const { agent, crm, clock } = world;
    const sent = [];
    const until = async (day, hours) => {
      const time = MONDAY + DAYS.indexOf(day) * DAY + hours * HOUR;
      for (const title of await world.news(Math.max(0, time - clock.now())))
        sent.push(`${stamp.format(time)} ${title}`);
    };
    const run = async (job, day, hours, work) => {
      await until(day, hours);
      const name = `${job}-${day}-${hours}`;
      await agent.start(name, { job });
      const usage = { model: "small", inputTokens: 10_000, outputTokens: 1000 };
      await agent.post(`/runs/${name}/steps`, { kind: "model", name: "think", usage });
      await agent.finish(name, await work(name));
      await until(day, hours);
    };
    // Each morning the CRM's rate limit turns a call away once, and each evening the model's takes three attempts.
    const triage = (isMorning) => async (name) => {
      crm.answer = isMorning ? { status: 429, headers: { "retry-after": "90" } } : {};
      const { id } = await agent.ask("ticket.list", { run: name });
      if (isMorning) {
        await eventually(async () => expect((await agent.read(id)).cause.code).toBe("retry"));
        crm.answer = {};
        clock.advance(2 * MINUTE);
      }
      expect((await agent.read(id, 30)).status).toBe("completed");
      return { output: { sorted: 3 }, attempts: isMorning ? 1 : 3 };
    };

    for (const day of DAYS) {
      await run("triage", day, 6, triage(true));
      if (day !== "Fri" && day !== "Sat") await run("briefing", day, 7, () => ({ output: "All quiet." }));
      await until(day, 7.25);
      await until(day, 7.5);
      if (day === "Mon") await agent.ask("db.drop");
      await run("triage", day, 18, triage(false));
      await run("invoices", day, 20, async (name) => {
        if (day === "Tue" || day === "Wed" || day === "Thu")
          return { exitCode: 1, failure: "lasting", fault: "expired_token" };
        await agent.ask("invoice.push", { run: name, wait: 30 });
        return { output: { pushed: 1 } };
      });
    }

    expect(sent).toEqual([
      "Mon 07:30 Digest: all is well",
      "Tue 07:30 Digest: all is well",
      "Tue 20:00 The job invoices failed",
      "Wed 07:30 Digest: 1 job in trouble",
      "Thu 07:30 Digest: 1 job in trouble",
      "Fri 07:15 The job briefing has not started",
      "Fri 07:30 Digest: 2 jobs in trouble",
      "Fri 20:00 The job invoices works again",
      "Sat 07:30 Digest: 1 job in trouble",
      "Sun 07:00 The job briefing works again",
      "Sun 07:30 Digest: all is well",
    ]);
    const [, tuesday, failure] = world.hooks().map(({ data }) => data.text.split("\n"));
    expect(failure).toEqual(["The run failed (expired token, exit code 1). It will not pass by itself."]);
    expect(tuesday).toEqual([
      "Since 5 Jan 2099, 07:30 Europe/Berlin.",
      "Waiting for a decision: 0. In need of attention: 0.",
      "Requests: 4 submitted, 3 completed, 1 blocked.",
      "Blocked most: db.drop ×1 (rule).",
      "Spent: 44,000 tokens, 0.18 on models, 2.5 on actions.",
      "Job briefing (ok): 1 succeeded. 33% of the week's tokens.",
      "Job triage (ok): 2 succeeded. 50% of the week's tokens.",
      "Job invoices (ok): 1 succeeded. 17% of the week's tokens.",
    ]);
  }, 60_000);
});
