import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queries } from "@/db/queries/queries";
import type { Tx } from "@/db/writer";
import { periodOf } from "@/lib/guards/periods";
import { DAY } from "@/lib/model/time";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { type Meter, meterOf, metersOf, requestUse, type StoredMeter, stepUse, tally } from "./meters";

/** A new limit for each run takes in this much history. */
const RUN_HISTORY_MS = 7 * DAY;
/** This keeps one read, and one hold of the lock, to a few milliseconds. */
const ROWS_PER_SLICE = 1000;
/** Longer than another process sleeps between its tries for the lock. */
const REST_MS = 5;

function windowStart({ per, timezone }: Meter, now: number): number {
  if (typeof per === "number") return now - per;
  return per === "run" ? now - RUN_HISTORY_MS : periodOf(per, timezone, now).start;
}

/** The policy's meters that are not stored, or not yet whole. */
function newMeters(stored: StoredMeter[], policy: Policy, now: number): StoredMeter[] {
  const wanted = new Map(policy.limits.map((limit) => meterOf(limit, policy)).map((meter) => [meter.id, meter]));
  for (const { id, filling } of stored) if (!filling) wanted.delete(id);
  return [...wanted.values()].map((meter) => ({ ...meter, since: windowStart(meter, now) }));
}

/** Returns the meters that it drops. Their tallies stay for `clearMeters`, so an added one first loses any that are left. */
async function keepMeters(tx: Tx, keeps: (meter: StoredMeter) => boolean, added: StoredMeter[]): Promise<Meter[]> {
  const stored = metersOf(tx);
  for (const { id } of added) for (let more = true; more; ) more = await tx.q.deleteTallies(id, ROWS_PER_SLICE);
  tx.state.meters = JSON.stringify([...stored.filter(keeps), ...added]);
  return stored.filter((meter) => !keeps(meter));
}

/** Deletes the tallies of meters that are not stored, in slices. It leaves one alone as soon as that is stored again. */
export async function clearMeters({ store }: Pick<Gate, "store">, meters: Meter[]): Promise<void> {
  for (const { id } of meters) {
    for (let more = await store.read.hasTallies(id); more; ) {
      await sleep(REST_MS);
      more = await store.write(
        async (tx) => metersOf(tx).every((meter) => meter.id !== id) && tx.q.deleteTallies(id, ROWS_PER_SLICE),
      );
    }
  }
}

/** Whatever counts since a meter's start has an audit entry since then, so older history is never read. */
function firstEntry(q: Queries, meters: StoredMeter[]): Promise<number | undefined> {
  return q.firstSeqFrom(Math.min(...meters.map(({ since }) => since)));
}

/** Each once, and oldest first. */
async function requestsIn(q: Queries, first: number, last: number, rest?: () => Promise<unknown>): Promise<number[]> {
  const seqs = new Set<number>();
  for (let from = first; from <= last; from += ROWS_PER_SLICE) {
    for (const seq of await q.changedRequests(from, Math.min(last, from + ROWS_PER_SLICE - 1))) seqs.add(seq);
    await rest?.();
  }
  return Array.from(Float64Array.from(seqs).sort());
}

async function countRequests(tx: Tx, seqs: number[], meters: StoredMeter[], now: number): Promise<void> {
  for (const row of await tx.q.sharesOf(seqs))
    if (row.countedAt !== null) tally(tx, requestUse(row, row.countedAt), { taken: 1, ran: row.ran }, now, meters);
}

/** Counts one slice of the steps after `after`. Returns where the next begins, if there is one up to `end`. */
async function countSteps(
  tx: Tx,
  { after, end }: { after: number; end: number },
  meters: StoredMeter[],
  now: number,
): Promise<number | undefined> {
  const rows = (await tx.q.steps({ after }, ROWS_PER_SLICE)).filter(({ entry }) => entry <= end);
  for (const row of rows) tally(tx, stepUse(row), { taken: 1, ran: 1 }, now, meters);
  return rows.at(-1)?.entry;
}

/**
 * Makes the stored meters those of a policy, and returns those that it drops. A new one counts what has already
 * happened within its window.
 */
export async function installMeters(tx: Tx, policy: Policy, now: number): Promise<Meter[]> {
  const wanted = new Set(policy.limits.map((limit) => meterOf(limit, policy).id));
  const added = newMeters(metersOf(tx), policy, now);
  const dropped = await keepMeters(tx, ({ id, filling }) => wanted.has(id) && !filling, added);
  const start = added.length > 0 ? await firstEntry(tx.q, added) : undefined;
  if (start === undefined) return dropped;
  const end = tx.state.seq;
  const seqs = await requestsIn(tx.q, start, end);
  while (seqs.length > 0) await countRequests(tx, seqs.splice(-ROWS_PER_SLICE), added, now);
  for (let after: number | undefined = start - 1; after !== undefined; )
    after = await countSteps(tx, { after, end }, added, now);
  return dropped;
}

/**
 * Counts a long history into a policy's new meters in slices, so that `installMeters` finds them whole and holds the
 * lock briefly. No limit reads them until then. It gives up if another policy is saved meanwhile, and what a crash
 * leaves goes with the next one.
 */
export async function fillMeters({ store, now }: Pick<Gate, "store" | "now">, policy: Policy): Promise<void> {
  const state = await store.read.state();
  const meters = newMeters(metersOf({ state }), policy, now());
  const ids = new Set(meters.map(({ id }) => id));
  const isHalfFilled = ({ id, filling }: StoredMeter): boolean => ids.has(id) && filling !== undefined;
  if (metersOf({ state }).some(isHalfFilled))
    await store.write((tx) => keepMeters(tx, (meter) => !isHalfFilled(meter), []));
  await clearMeters({ store }, meters);
  const start = meters.length > 0 ? await firstEntry(store.read, meters) : undefined;
  if (start === undefined || state.seq - start < ROWS_PER_SLICE) return;

  const by = randomUUID();
  const end = await store.write(async (tx) => {
    // A limit may be reading a meter that has become whole meanwhile.
    if (metersOf(tx).some(({ id, filling }) => ids.has(id) && !filling)) return undefined;
    const filling = { by, from: tx.state.seq + 1 };
    await keepMeters(
      tx,
      ({ id }) => !ids.has(id),
      meters.map((meter) => ({ ...meter, filling })),
    );
    return tx.state.seq;
  });
  if (end === undefined) return;

  /** `work` returns from which request on all are counted now. False if the meters are no longer this call's. */
  const slice = async (work: (tx: Tx) => Promise<number>): Promise<boolean> => {
    await sleep(REST_MS);
    return store.write(async (tx) => {
      const stored = metersOf(tx);
      if (stored.filter(({ filling }) => filling?.by === by).length < meters.length) return false;
      const from = await work(tx);
      const filling = from > 0 ? { by, from } : undefined;
      tx.state.meters = JSON.stringify(stored.map((meter) => (ids.has(meter.id) ? { ...meter, filling } : meter)));
      return true;
    });
  };

  let from = end + 1;
  for (let after: number | undefined = start - 1; after !== undefined; ) {
    const goesOn = await slice(async (tx) => {
      after = await countSteps(tx, { after: after as number, end }, meters, now());
      return from;
    });
    if (!goesOn) return;
  }

  const uncounted = await requestsIn(store.read, start, end, () => sleep(0));
  // A request from before the window may run, and so come to count, while this goes on.
  const stirred = new Set<number>();
  let seen = end;
  while (from > 0) {
    const goesOn = await slice(async (tx) => {
      for (const seq of await requestsIn(tx.q, seen + 1, tx.state.seq)) if (seq < from) stirred.add(seq);
      seen = tx.state.seq;
      const seqs = new Set(uncounted.splice(-ROWS_PER_SLICE));
      from = (uncounted.at(-1) ?? -1) + 1;
      for (const seq of stirred) if (seq >= from && stirred.delete(seq)) seqs.add(seq);
      await countRequests(tx, [...seqs], meters, now());
      return from;
    });
    if (!goesOn) return;
  }
}
