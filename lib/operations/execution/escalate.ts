import type { Tx } from "@/db/writer";
import { SYSTEM } from "@/lib/model/permissions";
import { escalations } from "@/lib/model/quorum";
import type { Gate } from "@/lib/records/gate";
import { describeRequest, processRows } from "@/lib/records/quarantine";
import { expireIfOverdue } from "@/lib/records/requests/deadlines";
import { recordStep } from "@/lib/records/requests/transition";
import { quorumOf, setQuorum } from "@/lib/records/requests/waiting";

const ROWS_PER_SWEEP = 100;

async function escalate(tx: Tx, seqs: number[], at: number): Promise<void> {
  for (const row of (await tx.q.requestsBySeq(seqs)).values()) {
    if (row.escalateAt === null || row.escalateAt > at || expireIfOverdue(tx, row, at)) continue;
    const quorum = quorumOf(row);
    const due = escalations(quorum).filter((escalation) => escalation.at <= at);
    const data = { rules: due.map(({ rule }) => rule), to: [...new Set(due.flatMap(({ to }) => to))] };
    setQuorum(row, { ...quorum, escalated: [...quorum.escalated, ...data.rules] });
    recordStep(tx, row, { type: "request.escalated", actor: SYSTEM, at, data });
  }
}

/** Lets more people decide what has waited too long, once for each rule. */
export async function escalateOverdue(gate: Gate): Promise<void> {
  const { read } = gate.store;
  for (;;) {
    const at = gate.now();
    const tried = await processRows(gate, {
      async find(extra) {
        const seqs = await read.seqsToEscalate(at, ROWS_PER_SWEEP + extra);
        return [...(await read.requestsBySeq(seqs)).values()];
      },
      describe: describeRequest("escalate"),
      run(rows) {
        const seqs = rows.map(({ seq }) => seq);
        return gate.store.write((tx) => escalate(tx, seqs, at));
      },
    });
    if (tried.length === 0) return;
  }
}
