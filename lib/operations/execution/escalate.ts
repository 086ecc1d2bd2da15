import { SYSTEM } from "@/lib/model/permissions";
import { escalations } from "@/lib/model/quorum";
import type { Gate } from "@/lib/records/gate";
import { expireIfOverdue } from "@/lib/records/requests/deadlines";
import { recordStep } from "@/lib/records/requests/transition";
import { quorumOf, setQuorum } from "@/lib/records/requests/waiting";

const ROWS_PER_SWEEP = 100;

/** Lets more people decide what has waited too long, once for each rule. */
export async function escalateOverdue(gate: Gate): Promise<void> {
  for (;;) {
    const at = gate.now();
    const seqs = await gate.store.read.seqsToEscalate(at, ROWS_PER_SWEEP);
    if (seqs.length === 0) return;
    await gate.store.write(async (tx) => {
      for (const row of (await tx.q.requestsBySeq(seqs)).values()) {
        if (row.escalateAt === null || row.escalateAt > at || expireIfOverdue(tx, row, at)) continue;
        const quorum = quorumOf(row);
        const due = escalations(quorum).filter((escalation) => escalation.at <= at);
        const data = { rules: due.map(({ rule }) => rule), to: [...new Set(due.flatMap(({ to }) => to))] };
        setQuorum(row, { ...quorum, escalated: [...quorum.escalated, ...data.rules] });
        recordStep(tx, row, { type: "request.escalated", actor: SYSTEM, at, data });
      }
    });
  }
}
