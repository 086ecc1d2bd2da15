import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Problem } from "@/lib/model/problem";
import * as searchTerms from "@/lib/model/search-terms";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { escalateOverdue } from "@/lib/operations/execution/escalate";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { inspectInstallation } from "@/lib/operations/installation/inspect";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { collectNews } from "@/lib/operations/notify/collect";
import { getOverview } from "@/lib/operations/requests/overview";
import { foldUsage } from "@/lib/operations/usage/fold";
import { processEntries, processRows } from "@/lib/records/quarantine";
import { indexLog } from "@/lib/records/search/index-log";
import { startJobs } from "@/tests/jobs/support";
import { startChannels } from "@/tests/notify/support";
import { search } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";
import { eventually, withoutWorkers } from "./world";

const SET_ASIDE = "Holdpoint has set aside 1 record that it cannot process";
const seqOf = ({ id }) => `(select seq from requests where id = '${id}')`;

async function setAside({ gate }) {
  const findings = await inspectInstallation(gate, CLI, { addressIsSet: false });
  return findings.filter(({ check }) => check === "set aside").map(({ result, detail }) => `${result}: ${detail}`);
}
/** The errors that the server has logged, which a test must expect. */
const takeLog = ({ faults }) => faults.splice(0).join("\n");
const statusOf = async ({ gate }, { id }) => (await gate.store.read.request(id)).status;

describe.each(ENGINES)("a row that cannot be read on %s", (engine) => {
  test.each(["payload", "call"])(
    "F35: a request with a damaged %s holds up no other, is reported once, and runs once it is repaired",
    async (name) => {
      const world = await startChannels(engine, { policy: "actions: {pay: {connector: crm, call: POST /pay}}" });
      const { gate, crm, clock, reviewer, sql } = world;
      const [damaged, sound] = [await world.ask("pay"), await world.ask("pay")];
      await setPaused(gate, CLI, { paused: true });
      for (const request of [damaged, sound]) await reviewer.approve(request);
      const where = `where request = ${seqOf(damaged)} and name = '${name}'`;
      await sql(`update contents set text = 'x' || text ${where}`);
      await setPaused(gate, CLI, { paused: false });

      expect((await world.agent.read(sound.id, 8)).status).toBe("completed");
      await eventually(async () =>
        expect(await setAside(world)).toEqual([expect.stringMatching(`^failed: .*start the request ${damaged.id}`)]),
      );
      expect(await world.news()).toEqual([SET_ASIDE]);
      expect(world.hooks()[0].data.text).toContain(damaged.id);

      expect(await getOverview(gate, CLI)).toMatchObject({
        attention: 1,
        setAside: [`start the request ${damaged.id}`],
      });

      const [before] = await setAside(world);
      clock.advance(HOUR);
      await eventually(async () => expect((await setAside(world))[0]).toMatch(/^failed/));
      expect(await setAside(world)).not.toEqual([before]);
      expect(await world.news(HOUR)).toEqual([]);
      expect(crm.received).toHaveLength(1);

      await sql(`update contents set text = substr(text, 2) ${where}`);
      await eventually(async () => {
        clock.advance(MINUTE);
        expect([await statusOf(world, damaged), await setAside(world)]).toEqual(["completed", []]);
      });
      expect(crm.received).toHaveLength(2);
      const log = takeLog(world);
      expect(log).toContain(damaged.id);
      expect(log).not.toContain('x{"');
    },
  );

  test("F35: other requests still escalate and expire", async () => {
    withoutWorkers();
    const rule = "{id: ask, effect: hold, escalate: {after: 1h, to: boss@example.com}, approvers: [lead@example.com]}";
    const world = await startGate(engine, { policy: `expireAfter: 1d\nrules: [${rule}]` });
    const [damaged, sound] = [
      await world.agent.submit({ action: "a", payload: {} }),
      await world.agent.submit({ action: "b", payload: {} }),
    ];
    await world.sql(`update requests set quorum = '{' where id = '${damaged.id}'`);
    world.clock.advance(2 * HOUR);
    await escalateOverdue(world.gate);
    expect((await world.gate.store.read.request(sound.id)).escalateAt).toBeNull();
    expect(await setAside(world)).toEqual([expect.stringContaining(`escalate the request ${damaged.id}`)]);

    await world.sql(`update requests set status = 'unheard of' where id = '${damaged.id}'`);
    world.clock.advance(DAY);
    await sweepDeadlines(world.gate);
    expect(await statusOf(world, sound)).toBe("expired");
    expect(await setAside(world)).toEqual([expect.stringContaining(`expire the request ${damaged.id}`)]);
    expect(takeLog(world)).toContain(damaged.id);
  });

  test("F35: other jobs are still watched", async () => {
    withoutWorkers();
    const settings = 'cron: "0 7 * * *", maxRuntime: 10m';
    const world = await startJobs(engine, { damaged: settings, sound: settings });
    for (const job of ["damaged", "sound"]) await world.begin(`run-of-${job}`, job);
    await world.sql("update job_runs set job = 'gone' where job = 'damaged'");
    await world.minutes(11);
    expect(await world.story()).toEqual(["failed:run-of-sound"]);
    expect(await setAside(world)).toEqual([expect.stringContaining("check the run of the job gone")]);
    expect(takeLog(world)).toContain("job gone");
  });

  test("F35: the entries around a damaged one are still announced and counted", async () => {
    withoutWorkers();
    const world = await startChannels(engine);
    const { gate, sql } = world;
    const [, damaged] = [await world.ask(), await world.ask(), await world.ask()];
    await sql(`update audit set type = 'run.stopped', data = '{' where seq = ${seqOf(damaged)}`);
    expect((await world.news()).sort()).toEqual(["3 requests need approval", SET_ASIDE]);
    expect(await setAside(world)).toEqual([expect.stringMatching(/notifications for audit entry \d+/)]);

    await sql(`update audit set type = 'request.failed', outcome = 'failed' where seq = ${seqOf(damaged)}`);
    const { seq } = await gate.store.read.state();
    await foldUsage(gate);
    expect(await gate.store.read.usageCursor()).toBeGreaterThanOrEqual(seq);
    expect(takeLog(world)).toContain("count the usage in audit entry");
  });

  test("F35: a damaged message does not block its channel", async () => {
    withoutWorkers();
    const world = await startChannels(engine);
    await world.ask();
    await collectNews(world.gate);
    await world.sql("update outbox set draft = '{'");
    expect(await world.news()).toEqual([SET_ASIDE]);
    expect(await world.view()).toMatchObject({ state: "ok", waiting: [] });
    expect(takeLog(world)).toContain("to the channel webhook");
  });

  test("F35: the requests around a damaged one are still indexed, and erased in time", async () => {
    withoutWorkers();
    const world = await startGate(engine, { policy: "default: block\nretention: {payloads: 1d}" });
    const { gate, agent } = world;
    const [damaged, sound] = [
      await agent.submit({ action: "a", payload: { name: "Ann" } }),
      await agent.submit({ action: "a", payload: { name: "Bob" } }),
    ];
    // No stored text is known to make the indexer throw, so this stands in for a bug in it.
    const { pieceTerms } = searchTerms;
    const spy = vi.spyOn(searchTerms, "pieceTerms").mockImplementation((json, place) => {
      if (json.includes("Ann")) throw new RangeError("Too long");
      return pieceTerms(json, place);
    });
    onTestFinished(() => spy.mockRestore());
    await indexLog(gate, () => true);
    expect(takeLog(world)).toContain("index audit entry");
    expect((await search(world.reviewer, "Bob")).items).toHaveLength(1);
    spy.mockRestore();

    await world.sql(`update audit set type = 'run.tainted', request = null, data = '{' where seq = ${seqOf(damaged)}`);
    world.clock.advance(2 * DAY);
    await applyRetention(gate);
    expect((await agent.read(sound.id)).erased).toContain("payload");
    expect(takeLog(world)).toContain("apply the retention of payloads to audit entry");
  });
});

test("F35: nothing is set aside because the database is out of reach", async () => {
  const world = await startGate("sqlite");
  const outage = new Problem("unavailable", "The database cannot be used.");
  const task = { find: () => [1, 2], describe: String, run: () => Promise.reject(outage) };
  await expect(processRows(world.gate, task)).rejects.toBe(outage);
  expect(await setAside(world)).toEqual([]);
});

describe("F35: nothing is set aside for an error that does not come again", () => {
  test("a row is read anew and tried once more", async () => {
    const world = await startGate("sqlite");
    let reads = 0;
    const done = [];
    await processRows(world.gate, {
      find: () => [{ name: "one", read: ++reads }],
      describe: ({ name }) => name,
      async run([row]) {
        if (row.read === 1) throw new Error("It has changed since it was read.");
        done.push(row.name);
      },
    });
    expect([done, await setAside(world)]).toEqual([["one"], []]);
  });

  test("a row that is no longer due is left alone", async () => {
    const world = await startGate("sqlite");
    const find = vi.fn().mockReturnValueOnce(["cancelled"]).mockReturnValue([]);
    const run = vi.fn().mockRejectedValue(new Error("Its payload was erased meanwhile."));
    await processRows(world.gate, { find, describe: String, run });
    expect([run.mock.calls, await setAside(world)]).toEqual([[[["cancelled"]]], []]);
  });

  test("an audit entry is tried once more before it is skipped", async () => {
    const world = await startGate("sqlite");
    const run = vi.fn().mockRejectedValueOnce(new Error("Its content was erased meanwhile.")).mockResolvedValue("done");
    const task = { verb: "index", run, skip: async () => "skipped" };
    expect(await processEntries(world.gate, { after: 0, upTo: 1 }, task)).toBe("done");
    expect(await setAside(world)).toEqual([]);
  });
});
