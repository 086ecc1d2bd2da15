import type { RequestRow, RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { cycleIn, longestRepeat, MAX_CYCLE, resultsUnchanged } from "@/lib/guards/breaker";
import { isAutomatic } from "@/lib/model/runs";
import { MINUTE } from "@/lib/model/time";
import { stopNotice } from "@/lib/records/runs/runs";
import type { Stop } from "./stop";

export type Loop = Stop & { code: "loop" };

const PAUSE_MS = 2 * MINUTE;
/** What is remembered while the breaker is off, so that calibration still has something to show. */
const WATCHED_REPEATS = 10;
const MARK_LENGTH = 10;

function nextSteps(run: RunRow): string {
  return isAutomatic(run.name) ? "Do something else, or wait two minutes." : stopNotice(run);
}

/** Adds a call to the run's memory. Returns the remembered calls if they end in a repetition, which is rare. */
export function rememberCall(run: RunRow, row: RequestRow, repeats: number): string[] | undefined {
  const mark = row.fingerprint.slice(-MARK_LENGTH);
  if (row.createdAt - run.lastCallAt > PAUSE_MS) run.recent = "";
  run.lastCallAt = row.createdAt;
  run.maxRepeats = Math.max(run.maxRepeats, 1);
  const isRepeat = run.recent.includes(mark);
  const calls = run.recent === "" ? [] : run.recent.split(" ");
  if (calls.push(`${mark}:${row.seq}`) > MAX_CYCLE * (Number.isFinite(repeats) ? repeats : WATCHED_REPEATS))
    calls.shift();
  // A call that is new among the last four can be no part of a cycle that began before those.
  const kept = isRepeat ? calls : calls.slice(-MAX_CYCLE);
  run.recent = kept.join(" ");
  return isRepeat ? kept : undefined;
}

/** Replaces the marks of these requests, which are parts of their fingerprints. Says whether the run had any. */
export function forgetCalls(run: RunRow, seqs: Set<number>): boolean {
  const before = run.recent;
  run.recent = before.replace(/\S+:(\d+)/g, (call, seq: string) =>
    seqs.has(Number(seq)) ? `${seq.padStart(MARK_LENGTH, ".")}:${seq}` : call,
  );
  return run.recent !== before;
}

/** Whether the remembered calls go round in a circle. A call whose result keeps changing is making progress. */
export async function findLoop(tx: Tx, run: RunRow, calls: string[], repeats: number): Promise<Loop | undefined> {
  const marks = calls.map((call) => call.slice(0, MARK_LENGTH));
  const longest = longestRepeat(marks);
  // Results are read only when they could change the verdict or the record.
  if (longest < repeats && longest <= run.maxRepeats) return undefined;
  const seqs = calls.map((call) => Number(call.slice(MARK_LENGTH + 1)));
  const rows = await tx.q.requestsBySeq(seqs);
  const results = seqs.map((seq) => rows.get(seq)?.resultHash ?? null);
  const stuck = (times: number): number | undefined =>
    cycleIn(marks, times).find((length) => resultsUnchanged(results.slice(-length * times), length));
  if (stuck(longest)) run.maxRepeats = Math.max(run.maxRepeats, longest);
  const length = longest < repeats ? undefined : stuck(repeats);
  if (length === undefined) return undefined;
  const what = length === 1 ? "The same call" : `The same ${length} calls`;
  const detail = `${what} came ${repeats} times in a row with no change in the result. ${nextSteps(run)}`;
  return { code: "loop", rule: "breaker.repeats", detail };
}

export function visitsKey(run: RunRow | undefined, key: string, node: string): string {
  return `visits ${run?.resumes ?? 0} ${JSON.stringify([key, node])}`;
}

export function tooManyVisits(run: RunRow, node: string, visits: number): Loop {
  return {
    code: "loop",
    rule: "breaker.visits",
    detail: `The node ${node} was visited more than ${visits} times. ${nextSteps(run)}`,
  };
}
