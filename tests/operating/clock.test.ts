import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { SteadyClock, SYSTEM_TIME } from "@/lib/records/clock";
import { jobWatcher } from "@/lib/server/job-watch";
import { eventually, startTarget, withoutWorkers } from "../execution/world";
import { ENGINES } from "../support/engines";
import { startGate, startNode } from "../support/gate";
import { setUpInstallation } from "./installation";

const YEAR = 365 * DAY;
const PRELOAD = new URL("shifted-clock.mjs", import.meta.url).href;

/** The variables that give a process a system clock which the test can set. */
function shiftableClock() {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, "shift");
  const shift = (ms) => {
    writeFileSync(`${file}.new`, String(ms));
    renameSync(`${file}.new`, file);
  };
  shift(0);
  return { shift, env: { NODE_OPTIONS: `--import=${PRELOAD}`, CLOCK_SHIFT_FILE: file } };
}

it.each(ENGINES)(
  "F32: a system clock that is a year ahead for seconds leaves no trace on %s, even of a command or a restart meanwhile",
  async (engine) => {
    const { shift, env } = shiftableClock();
    const channel = await startTarget();
    const { start, cli, run } = await setUpInstallation(engine, {
      env,
      retention: { payloads: "90d" },
      limits: [{ id: "two", action: "pay", max: 2, per: "30d" }],
      jobs: { often: { agent: "support", every: "8s", grace: "1s" } },
      channels: { hook: { type: "slack", url: channel.url, events: ["request.held"] } },
    });
    const first = await start();
    const done = await first.agent.submit({ action: "pay", payload: { n: 1 } }, 30);
    const early = await first.agent.submit({ action: "held.pay", payload: { n: 1 } });
    await eventually(() => expect(channel.calls()).toHaveLength(1));

    shift(YEAR);
    await eventually(() => expect(first.log()).toContain("the system clock has jumped"));
    expect((await first.agent.submit({ action: "pay", payload: { n: 2 } }, 30)).status).toBe("completed");
    await cli("agent", "add", "during");
    // Long enough for a round of every background task.
    await sleep(1500);
    await first.kill("SIGTERM");
    const { agent, reviewer } = await start();
    const during = await agent.submit({ action: "held.pay", payload: { n: 2 } });
    await sleep(1000);
    shift(0);

    expect(await agent.read(done.id)).toMatchObject({ payload: { n: 1 } });
    expect((await agent.read(early.id)).status).toBe("pending_approval");
    expect(Date.parse(during.expiresAt)).toBeLessThan(Date.now() + 30 * DAY);
    expect(await agent.submit({ action: "pay", payload: { n: 3 } })).toMatchObject({ cause: { code: "limit" } });
    await eventually(() => expect(channel.calls()).toHaveLength(2));
    await eventually(async () => expect((await reviewer.get("/jobs")).body.items).toMatchObject([{ state: "silent" }]));
    const entries = (await run(["audit", "export"])).stdout.trim().split("\n");
    expect(Date.parse(JSON.parse(entries.at(-1)).at)).toBeLessThan(Date.now() + 5 * SECOND);
  },
);

describe("the steady clock", () => {
  function machine() {
    const time = { wall: Date.parse("2098-06-10T12:00:00Z"), monotonic: 500, uptime: 9000 };
    const sources = { wall: () => time.wall, monotonic: () => time.monotonic, uptime: () => time.uptime };
    const pass = (ms) =>
      Object.assign(time, { wall: time.wall + ms, monotonic: time.monotonic + ms, uptime: time.uptime + ms });
    return { time, pass, began: time.wall, clock: new SteadyClock(undefined, sources) };
  }

  it.each([2 * HOUR, -2 * HOUR, 3 * SECOND])("F32: ignores a jump of %i ms that ends within a minute", (jumpMs) => {
    const { time, pass, began, clock } = machine();
    for (const round of [1, 2]) {
      time.wall += jumpMs;
      expect(clock.ignoredStepMs()).toBe(jumpMs);
      pass(59 * SECOND);
      expect(clock.now()).toBe(began + round * 59 * SECOND);
      time.wall -= jumpMs;
      expect([clock.now(), clock.ignoredStepMs(), clock.steps]).toEqual([time.wall, undefined, 0]);
    }
  });

  it.each([2 * HOUR, -2 * HOUR])("follows a step of %i ms that lasts for a minute", (stepMs) => {
    const { time, pass, clock } = machine();
    time.wall += stepMs;
    clock.now();
    pass(MINUTE);
    expect([clock.now(), clock.steps]).toEqual([time.wall, 1]);
  });

  it("follows a small correction and a sleep of the machine at once", () => {
    const { time, clock } = machine();
    time.wall += 2 * SECOND;
    expect(clock.now()).toBe(time.wall);
    time.wall += DAY;
    time.uptime += DAY;
    expect([clock.now(), clock.confirmedNow(), clock.steps]).toEqual([time.wall, time.wall, 1]);
  });

  it("goes back at once when a step that it followed is undone before it was confirmed", () => {
    const { time, pass, began, clock } = machine();
    time.wall += YEAR;
    clock.now();
    pass(2 * MINUTE);
    expect([clock.now(), clock.confirmedNow()]).toEqual([time.wall, began + 2 * MINUTE]);
    time.wall -= YEAR;
    expect(clock.now()).toBe(time.wall);
  });
});

describe.each(ENGINES)("a server on %s with the system's clock", (engine) => {
  /** `set` moves the system clock alone, and `pass` lets time go by. */
  function systemClock() {
    const moved = { wall: 0, monotonic: 0, uptime: 0 };
    for (const [name, read] of Object.entries({ ...SYSTEM_TIME }))
      vi.spyOn(SYSTEM_TIME, name as never).mockImplementation((() => read() + moved[name]) as never);
    return {
      set(ms) {
        moved.wall += ms;
      },
      pass(ms) {
        for (const name in moved) moved[name] += ms;
      },
    };
  }

  it("F32: erases nothing for ten minutes if it starts a year after its last entry", async () => {
    withoutWorkers();
    const { set, pass } = systemClock();
    const { agent, env, stop } = await startGate(engine, {
      policy: "retention: {payloads: 90d}\ndefault: block",
      options: { now: undefined },
    });
    const { id } = await agent.submit({ action: "pay", payload: { n: 1 } });
    await stop();
    set(YEAR);
    const { gate, api } = await startNode(env, {});
    const payloadAfter = async (ms) => {
      pass(ms);
      await applyRetention(gate);
      return (await api(agent.key).read(id)).payload;
    };
    expect(await payloadAfter(9 * MINUTE)).toEqual({ n: 1 });
    expect(await payloadAfter(MINUTE)).toEqual({});
  });

  it("takes a step that lasts for downtime, and blames no job for it", async () => {
    withoutWorkers();
    const { set, pass } = systemClock();
    const { gate, reviewer } = await startGate(engine, {
      policy: "jobs: {hourly: {agent: support, every: 1h}}",
      options: { now: undefined },
    });
    const round = jobWatcher(gate);
    await round();
    set(DAY);
    await round();
    pass(MINUTE);
    await round();
    const types = (await reviewer.get("/audit")).body.items.map(({ type }) => type);
    expect(types.filter((type) => /^(gate|job)\./.test(type))).toEqual(["gate.was_down"]);
  });
});
