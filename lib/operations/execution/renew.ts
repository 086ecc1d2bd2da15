import type { Gate } from "@/lib/records/gate";
import { LEASE_MS } from "@/lib/records/requests/attempts";

/** Extends the leases that this node still holds. */
export async function renewLeases(gate: Gate, seqs: number[]): Promise<void> {
  await gate.store.write(async (tx) => {
    for (const row of (await tx.q.requestsBySeq(seqs)).values()) {
      const held = row.status === "executing" && row.owner === gate.node && row.deadlineAt !== null;
      if (held) tx.staged.requests.set(row.seq, { ...row, deadlineAt: gate.now() + LEASE_MS });
    }
  });
}
