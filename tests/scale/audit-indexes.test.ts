import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

/** The made-up entries begin here, beyond any that the gate writes. */
const START = 1000;
const COUNT = 4000;

// Most entries share one cell and the rest are spread over hundreds, so that a merge needs several reads.
const mostly = (usual, ...others) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });
const VALUES = {
  agent: ["support", "Zed", "a-b", "ab", ...Array.from({ length: 30 }, (_, n) => `never-added-${n}`)],
  actionKey: ["mail", "sms", "refund"],
  person: ["boss@example.com", "reviewer@example.com"],
  outcome: ["pending_approval", "approved", "rejected", "completed"],
};
const columns = (make) => Object.fromEntries(Object.entries(VALUES).map(([name, values]) => [name, make(values)]));

async function filledLog(engine) {
  const { gate, sql } = await startGate(engine);
  const entry = fc.record({
    ...columns(([usual, ...others]) => mostly(usual, null, null, ...others)),
    kind: fc.constantFrom("first", "later", "loose"),
    pause: mostly(0, 1, 7),
  });
  let [at, request] = [gate.now() + 60_000, null];
  const values = fc.sample(entry, { seed: 8, numRuns: COUNT }).map((made, n) => {
    const seq = START + n;
    at += made.pause;
    if (made.kind === "first") request = seq;
    const texts = Object.keys(VALUES).map((name) => (made[name] === null ? "null" : `'${made[name]}'`));
    return `(${seq}, ${at}, 'test.note', 'cli', '{}', '', '', 0, ${made.kind === "loose" ? null : request}, ${texts})`;
  });
  await sql(`insert into audit (seq, at, type, actor, data, prev, hash, size, request, agent, action_key, person, outcome)
    values ${values}`);
  const { read } = gate.store;
  return { read, all: await read.entries({}, "oldest", 2 * COUNT) };
}

describe.each(ENGINES)("the indexes of the audit log on %s", (engine) => {
  it("give what a plain scan gives, for any filters, bounds, order and limit", async () => {
    const { read, all } = await filledLog(engine);
    expect(all.length).toBeGreaterThan(COUNT);
    const seq = fc.noBias(fc.integer({ min: START - 10, max: START + COUNT + 10 }));
    const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
    const query = fc.record({
      named: fc.record({
        ...columns(([usual, ...others]) => maybe(mostly(usual, "unknown", ...others))),
        request: fc.oneof({ weight: 7, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: seq }),
      }),
      bounds: fc.record({ after: maybe(seq), before: maybe(seq) }),
      first: fc.constantFrom("oldest", "newest"),
      limit: fc.constantFrom(1, 7, 51, 500, 2 * COUNT),
      newest: seq,
    });
    const seqsOf = (rows) => rows.map((row) => row.seq);
    let found = 0;
    for (const { named, bounds, first, limit, newest } of fc.sample(query, { seed: 8, numRuns: 400 })) {
      const wanted = (first === "oldest" ? all : all.toReversed())
        .filter((row) => row.seq > (bounds.after ?? 0) && row.seq < (bounds.before ?? Infinity))
        .filter((row) => Object.entries(named).every(([name, value]) => value === undefined || row[name] === value));
      const filter = { ...named, ...bounds };
      const label = JSON.stringify({ filter, first, limit });
      expect(seqsOf(await read.entries(filter, first, limit)), label).toEqual(seqsOf(wanted.slice(0, limit)));
      if (wanted.length > 0) found++;

      const { keys, reached } = await read.entryKeys(filter, newest, first, limit);
      const covered = (row) => reached === undefined || (first === "oldest" ? row.seq <= reached : row.seq >= reached);
      expect(seqsOf(await read.entriesAmong(seqsOf(keys), filter, first)), label).toEqual(
        seqsOf(wanted.filter((row) => covered(row) && (row.request ?? row.seq) <= newest)),
      );
    }
    expect(found).toBeGreaterThan(150);
  });

  it("find the first entry from any time on, among equal times and across a gap", async () => {
    const { read, all } = await filledLog(engine);
    const times = [...all.slice(0, 8), ...all.filter((_, n) => n % 97 === 0), all.at(-1)].map(({ at }) => at);
    for (const time of [-1, 0, ...times.flatMap((at) => [at - 1, at, at + 1])])
      expect(await read.firstSeqFrom(time)).toBe(all.find(({ at }) => at >= time)?.seq);
  });
});
