import type { Batch } from "@/db/writer";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { expire, isOverdue, lapse } from "@/lib/records/requests/deadlines";

const ROWS_PER_SWEEP = 256;

const sweepAll: Batch<{ seq: number; at: number; policy: Policy }, null> = async (tx, overdue) => {
  const rows = await tx.q.requestsBySeq(overdue.map(({ seq }) => seq));
  return overdue.map(({ seq, at, policy }) => {
    const row = rows.get(seq);
    if (!row || !isOverdue(row, at)) return null;
    if (row.status === "executing") lapse(tx, row, policy.action(row.action), at);
    else expire(tx, row, at);
    return null;
  });
};

/** Expires what waited too long, and takes work from owners who have gone silent. `inFlight` is this node's own. */
export async function sweepDeadlines(gate: Gate, inFlight: (seq: number) => boolean = () => false): Promise<void> {
  for (;;) {
    const at = gate.now();
    const seqs = (await gate.store.read.overdueSeqs(at, ROWS_PER_SWEEP)).filter((seq) => !inFlight(seq));
    if (seqs.length === 0) return;
    const { policy } = await gate.config.current();
    await Promise.all(seqs.map((seq) => gate.store.batch(sweepAll, { seq, at, policy })));
  }
}
