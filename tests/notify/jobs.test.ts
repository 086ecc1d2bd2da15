import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { noteDowntime } from "@/lib/records/jobs/downtime";
import { startChannels } from "./support";

describe("a job", () => {
  const start = async (settings, more = "") => {
    const policy = `digest: off\njobs: {briefing: {agent: support, ${settings}}}\n${more}`;
    const world = await startChannels("sqlite", { policy });
    let runs = 0;
    const run = async (report) => {
      await world.agent.start(`r${++runs}`, { job: "briefing" });
      await world.agent.finish(`r${runs}`, report);
      return (await world.news()).map((title) => title.replace("The job briefing ", ""));
    };
    return { ...world, run };
  };
  const [GOOD, BAD] = [{ output: "Three things happened." }, { exitCode: 1, error: "401 for key abc", output: "Oops" }];

  test("a failure goes out at once and once, with one message on recovery", async () => {
    const { run, webhook } = await start("every: 1d, notify: always");
    const told = [await run(GOOD), await run(BAD), await run(BAD), await run(GOOD), await run(GOOD)];
    expect(told).toEqual([["succeeded"], ["failed"], [], ["works again"], ["succeeded"]]);
    expect(JSON.stringify(webhook.received)).not.toMatch(/Three things|key abc|Oops/);
  });

  test("a failure that might have passed is told again when it turns lasting", async () => {
    const { run } = await start("every: 1d");
    const [passing, lasting] = ["passing", "lasting"].map((failure) => ({ failure }));
    const told = [await run(passing), await run(passing), await run(lasting), await run(lasting), await run(passing)];
    expect(told).toEqual([["failed"], [], ["failed"], [], []]);
  });

  test("a job that flaps is paced, and the last message is its true state", async () => {
    const { run, news, hooks } = await start("every: 1d");
    for (let round = 0; round < 10; round++) for (const report of [BAD, GOOD]) await run(report);
    await news(HOUR);
    expect(hooks()).toHaveLength(7);
    expect(hooks().at(-1)).toMatchObject({ type: "job.recovered", data: { count: 14 } });
  });

  test("the output is sent with includeOutput, and the error never", async () => {
    const { run, hooks, webhook } = await start("every: 1d, notify: always, includeOutput: true");
    for (const report of [GOOD, BAD]) await run(report);
    expect(hooks().map(({ data }) => data.output)).toEqual(["Three things happened.", "Oops"]);
    expect(JSON.stringify(webhook.received)).not.toContain("key abc");
  });

  test("F24: the digest marks a cost that leaves out tokens without a price", async () => {
    const { agent, news, hooks } = await startChannels("sqlite", { policy: "models: {small: {input: 3, output: 15}}" });
    await news();
    for (const model of ["small", "new"])
      await agent.step("r", { kind: "model", usage: { model, inputTokens: 1_000_000, outputTokens: 0 } });
    for (let hour = 0; hour < 50; hour += 2) await news(2 * HOUR);
    expect(hooks().map(({ data }) => data.text)).toContainEqual(expect.stringContaining("3+ on models"));
  });

  test("Holdpoint's own downtime is one message, and a short restart none", async () => {
    const { gate, news } = await start("every: 30d");
    const { policy } = await gate.config.current();
    const away = async (ms) => {
      await gate.store.write(async (tx) => {
        await tx.q.saveJobsSeenAt(gate.now() - ms);
        await noteDowntime(tx, policy, gate.now());
        await tx.q.saveJobsSeenAt(gate.now());
      });
      return news();
    };
    expect([await away(MINUTE), await away(DAY), await news(HOUR)]).toEqual([[], ["Holdpoint was down"], []]);
  });
});

test("a day with nothing to tell has no digest, and days without a server have one", async () => {
  const { ask, news } = await startChannels("sqlite", { policy: "expireAfter: never" });
  expect(await news(DAY)).toEqual([]);
  await ask();
  await news();
  expect(await news(3 * DAY)).toEqual(["Digest: 1 request waits"]);
  expect(await news(HOUR)).toEqual([]);
});

test("the digest carries the output of a job that allows it, and leaves out one that reports only failures", async () => {
  const policy = `
jobs:
  open: {agent: support, every: 2d, includeOutput: true}
  closed: {agent: support, every: 2d}
  quiet: {agent: support, every: 2d, notify: failure, includeOutput: true}`;
  const { agent, news, hooks } = await startChannels("sqlite", { policy });
  for (const job of ["open", "closed", "quiet"]) {
    await agent.start(job, { job });
    await agent.finish(job, { output: { by: job } });
  }
  expect([await news(), await news(DAY)]).toEqual([[], ["Digest: all is well"]]);
  expect(hooks()[0].data).toMatchObject({
    output: 'open: {"by":"open"}',
    jobs: [{ name: "open" }, { name: "closed" }],
  });
});
