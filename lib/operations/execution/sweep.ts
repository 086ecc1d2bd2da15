import type { Batch } from "@/db/writer";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { describeRequest, processRows } from "@/lib/records/quarantine";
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
  const { read } = gate.store;
  for (;;) {
    const at = gate.now();
    const tried = await processRows(gate, {
      async find(extra) {
        const seqs = (await read.overdueSeqs(at, ROWS_PER_SWEEP + extra)).filter((seq) => !inFlight(seq));
        return [...(await read.requestsBySeq(seqs)).values()];
      },
      describe: describeRequest("expire"),
      async run(rows) {
        const { policy } = await gate.config.current();
        await Promise.all(rows.map(({ seq }) => gate.store.batch(sweepAll, { seq, at, policy })));
      },
    });
    if (tried.length === 0) return;
  }
}
