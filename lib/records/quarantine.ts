import type { AlertRow } from "@/db/queries/notify";
import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { DAY, MINUTE } from "@/lib/model/time";
import { appendAudit } from "./audit/append-audit";
import { Stale } from "./config";
import type { Gate } from "./gate";
import { enqueue } from "./notify/outbox";

// A row on which a background task throws is set aside, so that it holds up no other, and a person is told once.
// Each is an alert that every node reads. It ends when the row works again, or a day after its last failure.

const SUBJECT = "set aside";
const RETRY_MS = MINUTE;
const REMEMBER_MS = DAY;
/** When more entries than this fail, the error is not theirs, and skipping them would only lose them. */
const MAX_SKIPPED_ENTRIES = 100;

export interface SetAsideRow {
  /** Completes "Holdpoint could not …", as in "start the request 0193…". */
  work: string;
  failedAt: number;
}

export async function listSetAside(q: Queries, now: number): Promise<SetAsideRow[]> {
  return (await q.alertsOn([SUBJECT]))
    .map(({ cause, until }) => ({ work: cause, failedAt: (until as number) - REMEMBER_MS }))
    .filter(({ failedAt }) => now - failedAt < REMEMBER_MS);
}

function toAlert({ work, failedAt }: SetAsideRow): AlertRow {
  return { subject: SUBJECT, cause: work, until: failedAt + REMEMBER_MS };
}

/** A lost database or a changed policy is no fault of the row. */
function isRowError(error: unknown): boolean {
  return !(error instanceof Stale || (error instanceof Problem && error.toJSON().status === 503));
}

async function setAside(gate: Gate, work: string, error: unknown): Promise<void> {
  // `JSON.parse` quotes the text in its message, and the log holds no contents.
  const stack = String((error as Error).stack).replace(/Unexpected token.* is not valid JSON/s, "Not valid JSON");
  gate.logError?.(new Error(`Holdpoint could not ${work}. ${stack}`));
  const { channels } = (await gate.config.current()).policy;
  await gate.store.write(async (tx) => {
    const at = gate.now();
    const known = await listSetAside(tx.q, at);
    const others = known.filter((row) => row.work !== work);
    await tx.q.saveAlerts([SUBJECT], [...others, { work, failedAt: at }].map(toAlert), at);
    if (others.length < known.length) return;
    // Only the error's name: its message may quote a content, which could not be erased from here.
    appendAudit(tx, { type: "gate.set_aside", actor: SYSTEM, at, data: { work, error: (error as Error).name } });
    await enqueue(tx, channels, [{ draft: { event: "gate.set_aside", count: 1, items: [work] } }], { at });
  });
}

async function release(gate: Gate, works: string[]): Promise<void> {
  await gate.store.write(async (tx) => {
    const at = gate.now();
    const others = (await listSetAside(tx.q, at)).filter(({ work }) => !works.includes(work));
    await tx.q.saveAlerts([SUBJECT], others.map(toAlert), at);
  });
}

export interface RowTask<Row> {
  /** The rows that are due. It must give `extra` more than it wants, to make up for those that are set aside. */
  find(extra: number): Row[] | Promise<Row[]>;
  /** The leading rows that one round can take, if that may be fewer. */
  trim?(rows: Row[]): Row[];
  /** See `SetAsideRow.work`. It identifies the row, and must hold no content. */
  describe(row: Row): string;
  /** If it throws, each row that is still due is tried alone, so it must do no harm to a row that it has done. */
  run(rows: Row[]): Promise<unknown>;
}

export const describeRequest =
  (verb: string) =>
  ({ id }: RequestRow): string =>
    `${verb} the request ${id}`;

/** Runs a task on its due rows, less those that failed within the last minute. Returns the rows that it tried. */
export async function processRows<Row>(gate: Gate, { find, trim, describe, run }: RowTask<Row>): Promise<Row[]> {
  let rows = await find(0);
  if (rows.length === 0) return rows;
  const now = gate.now();
  const known = new Map((await listSetAside(gate.store.read, now)).map(({ work, failedAt }) => [work, failedAt]));
  const isWaiting = (row: Row): boolean => now - (known.get(describe(row)) ?? -Infinity) < RETRY_MS;
  if (rows.some(isWaiting)) rows = (await find(known.size)).filter((row) => !isWaiting(row)).slice(0, rows.length);
  rows = trim?.(rows) ?? rows;
  if (rows.length === 0) return rows;

  const sound = new Set(rows.map(describe));
  try {
    await run(rows);
  } catch (error) {
    if (!isRowError(error)) throw error;
    // The rows are read anew, so that none is blamed for having changed under the task.
    for (const row of await find(known.size)) {
      try {
        if (sound.has(describe(row))) await run([row]);
      } catch (error) {
        if (!isRowError(error)) throw error;
        sound.delete(describe(row));
        await setAside(gate, describe(row), error);
      }
    }
  }
  const recovered = [...sound].filter((work) => known.has(work));
  if (recovered.length > 0) await release(gate, recovered);
  return rows;
}

export interface LogTask<Result> {
  /** What it does with an entry, as in "count the usage in". */
  verb: string;
  /** Works on the entries after its cursor, up to this one at most, and moves the cursor. */
  run(upTo: number): Promise<Result>;
  /** Moves the cursor past this entry, unless another node has moved it. */
  skip(seq: number): Promise<Result>;
}

/**
 * Takes one step for a task that follows the audit log. When the step throws, the range is halved until a step works
 * or a single entry is left, which is skipped for good if it fails twice.
 */
export async function processEntries<Result>(
  gate: Gate,
  { after, upTo }: { after: number; upTo: number },
  { verb, run, skip }: LogTask<Result>,
): Promise<Result> {
  let triesLeft = 2;
  for (let last = upTo; ; last = after + Math.ceil((last - after) / 2)) {
    try {
      return await run(last);
    } catch (error) {
      if (!isRowError(error)) throw error;
      if (last > after + 1 || --triesLeft > 0) continue;
      const skipped = (await listSetAside(gate.store.read, gate.now())).filter(({ work }) => work.startsWith(verb));
      if (skipped.length >= MAX_SKIPPED_ENTRIES) throw error;
      await setAside(gate, `${verb} audit entry ${last}`, error);
      return skip(last);
    }
  }
}
