import { describe, expect, it } from "vitest";
import { HOUR } from "@/lib/model/time";
import { submitRequest } from "@/lib/operations/requests/submit";
import { compilePolicy } from "@/lib/policy/compile";
import { fillMeters } from "@/lib/records/guards/install-meters";
import { Tallies } from "@/lib/records/guards/limits";
import { meterOf, metersOf, tallyKey } from "@/lib/records/guards/meters";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const BASE = "maxPending: 100000\nratePerKey: 100000\nexpireAfter: never\n";
const LIMITED = `${BASE}limits: [{id: all, max: 100000, per: 1h}, {id: steps, count: steps, max: 100000, per: 1h}]`;
/** More than two slices. */
const HISTORY = 2100;

async function withHistory(engine) {
  const world = await startGate(engine, { policy: BASE });
  const { gate, agent } = world;
  let serial = 0;
  const [actor] = (await gate.config.current()).keys.values();
  const ask = async () =>
    (await submitRequest(gate, actor, { body: JSON.stringify({ action: "pay", payload: { n: serial++ } }) })).request;
  const step = () => agent.post("/runs/task/steps", { kind: "tool", name: `step ${serial++}` });
  const old = await Promise.all(Array.from({ length: 10 }, ask));
  world.clock.advance(2 * HOUR);
  const recent = await Promise.all(Array.from({ length: HISTORY }, ask));
  await step();
  const counts = async () => {
    const policy = compilePolicy(LIMITED);
    const keys = policy.limits.map((limit) => tallyKey(meterOf(limit, policy), { agent: "support" }));
    const tallies = await Tallies.load({ q: gate.store.read }, keys, gate.now());
    return {
      taken: tallies.count(keys[0], "taken"),
      ran: tallies.count(keys[0], "ran"),
      steps: tallies.count(keys[1], "taken"),
    };
  };
  /** A store that runs `between` after each of its writes. */
  const interrupted = (between) => ({
    now: gate.now,
    store: { ...gate.store, write: (unit) => gate.store.write(unit).then((result) => between().then(() => result)) },
  });
  return { ...world, old, recent, ask, step, counts, interrupted };
}

describe.each(ENGINES)("a new limit over a long history on %s", (engine) => {
  it("counts each request and step once, whatever changes between its slices", async () => {
    const { gate, agent, reviewer, old, recent, ask, step, counts, interrupted, applyPolicy } =
      await withHistory(engine);
    let rounds = 0;
    const run = async (request) => {
      await reviewer.approve(request);
      expect((await agent.post(`/requests/${request.id}/claim`, { claim: "c", digest: request.digest })).status).toBe(
        200,
      );
    };
    const between = async () => {
      rounds++;
      for (const request of [recent.shift(), recent.pop()]) await reviewer.reject(request);
      for (const request of [recent.shift(), recent.pop(), old.pop()]) await run(request);
      await ask();
      await step();
    };
    await fillMeters(interrupted(between), compilePolicy(LIMITED));
    const expected = { taken: HISTORY, ran: 3 * rounds, steps: 1 + rounds };
    expect(rounds).toBeGreaterThan(4);
    expect(await counts()).toEqual(expected);
    expect(metersOf({ state: await gate.store.read.state() }).map(({ filling }) => filling)).toEqual([
      undefined,
      undefined,
    ]);
    await applyPolicy(LIMITED);
    expect(await counts()).toEqual(expected);
  });

  it("starts over after a count that was cut short, and gives way to another that is saved meanwhile", async () => {
    const { counts, interrupted, applyPolicy } = await withHistory(engine);
    let writes = 0;
    const crash = async () => {
      if (++writes === 4) throw new Error("cut short");
    };
    await expect(fillMeters(interrupted(crash), compilePolicy(LIMITED))).rejects.toThrow("cut short");
    expect((await counts()).taken).toBe(1000);

    const overtake = async () => {
      if (++writes === 8) await applyPolicy(LIMITED);
    };
    await fillMeters(interrupted(overtake), compilePolicy(LIMITED));
    expect(await counts()).toEqual({ taken: HISTORY, ran: 0, steps: 1 });
  });
});
