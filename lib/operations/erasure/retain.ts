import type { AuditRow, RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { PARTS } from "@/lib/model/erasure";
import { SYSTEM } from "@/lib/model/permissions";
import { HOUR } from "@/lib/model/time";
import type { Part } from "@/lib/model/types/erasure";
import { erase, isErasable, isReport } from "@/lib/records/erasure/erase";
import type { Gate } from "@/lib/records/gate";
import { processEntries } from "@/lib/records/quarantine";
import { fitting } from "@/lib/records/requests/load";

/** These bound how long one slice holds the lock. */
const ENTRIES_PER_SLICE = 250;
const SIZE_PER_SLICE = 1024 * 1024;

/** What is due waits for more to join it, so that one audit entry names many requests. */
function slackOf(keepMs: number): number {
  return Math.min(keepMs / 100, HOUR);
}

/**
 * Erases a part from the next entries that are old enough, and says whether there were any. A request goes with its
 * last entry: one that is still open or unsettled will have a later one, so the cursor never has to wait or go back.
 */
async function eraseSlice(gate: Gate, part: Part): Promise<boolean> {
  const q = gate.store.read;
  const keepMs = (await gate.config.current()).policy.retention[part];
  if (keepMs === Infinity) return false;
  const cutoff = (gate.clock?.confirmedNow() ?? gate.now()) - keepMs;
  const after = await q.erasureMark(part);
  const before = await q.firstSeqFrom(cutoff + 1);
  const isFull = (before ?? (await q.state()).seq) - after > ENTRIES_PER_SLICE;
  const oldest = await q.entryAfter(after);
  if (!oldest || oldest.at > cutoff - (isFull ? 0 : slackOf(keepMs))) return false;

  const last = Math.min((before ?? Infinity) - 1, oldest.seq + ENTRIES_PER_SLICE - 1);
  await processEntries(
    gate,
    { after: oldest.seq - 1, upTo: last },
    {
      verb: `apply the retention of ${part} to`,
      run: (upTo) => eraseEntries(gate, part, { after, before: upTo + 1 }),
      skip: (seq) => gate.store.write((tx) => advance(tx, part, seq)),
    },
  );
  return true;
}

async function advance(tx: Tx, part: Part, upTo: number): Promise<void> {
  await tx.q.saveErasureMark(part, Math.max(upTo, await tx.q.erasureMark(part)));
}

async function eraseEntries(
  gate: Gate,
  part: Part,
  { after, before }: { after: number; before: number },
): Promise<void> {
  const q = gate.store.read;
  const due = await q.entries({ after, before }, "oldest", ENTRIES_PER_SLICE);
  const rows = await q.requestsBySeq(due.flatMap(({ request }) => request ?? []));
  const endedBy = ({ request, seq }: AuditRow): RequestRow | undefined => {
    const row = rows.get(request ?? 0);
    return row && row.entry <= seq && isErasable(row) ? row : undefined;
  };
  const sized = due.map((entry) => ({ ...entry, size: endedBy(entry)?.size ?? entry.size }));
  const entries = fitting(sized, SIZE_PER_SLICE);
  const upTo = entries.at(-1)?.seq ?? after;
  await erase(gate, {
    requests: [...new Set(entries.flatMap((entry) => endedBy(entry) ?? []))],
    reports: entries.filter(isReport),
    parts: [part],
    actor: SYSTEM,
    entry: { type: "retention.erased" },
    also: (tx) => advance(tx, part, upTo),
  });
}

/** Erases what the policy no longer keeps, for as long as `goOn` says so. */
export async function applyRetention(gate: Gate, goOn = (): boolean | Promise<boolean> => true): Promise<void> {
  for (let busy = true; busy; ) {
    busy = false;
    for (const part of PARTS) if (await eraseSlice(gate, part)) busy = true;
    busy &&= await goOn();
  }
}
