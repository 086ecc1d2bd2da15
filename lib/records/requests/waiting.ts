import { laneOf, queueOf } from "@/db/lanes";
import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { escalations, isStrict, type Quorum, termOfApproval } from "@/lib/model/quorum";
import { shortHash } from "@/lib/model/secrets";
import type { Need } from "@/lib/model/types/verdict";

export function quorumOf({ quorum, createdAt, entry }: RequestRow): Quorum {
  return { needs: [], approved: [], escalated: [], since: createdAt, entry, ...(quorum && JSON.parse(quorum)) };
}

/** An ordinary request stores none until a person approves it. */
export function setQuorum(row: RequestRow, quorum: Quorum): void {
  row.quorum = quorum.needs.length + quorum.approved.length === 0 ? null : JSON.stringify(quorum);
}

export function setNeeds(row: RequestRow, needs: Need[]): void {
  if (row.quorum !== null || needs.length > 0) setQuorum(row, { ...quorumOf(row), needs });
}

/** For a new digest: no approval counts for it yet. */
export function forgetApprovals(row: RequestRow): void {
  row.approved = 0;
  setQuorum(row, { ...quorumOf(row), approved: [] });
}

function count(tx: Tx, row: RequestRow, lane: string, pending: number): void {
  const { agent, actionKey } = row;
  const queue = queueOf(row);
  tx.staged.queues.add({ agent, actionKey, pending });
  if (lane !== queue) tx.staged.lanes.add({ queue, lane, pending });
}

export function leaveQueue(tx: Tx, row: RequestRow): void {
  if (row.lane !== null) count(tx, row, row.lane, -1);
  row.lane = null;
  row.escalateAt = null;
}

/** Files a request that waits for a person with the others that the same people can approve. */
export function joinQueue(tx: Tx, row: RequestRow): void {
  let audience: string | undefined;
  if (row.quorum !== null) {
    const quorum = quorumOf(row);
    const { needs, approved, escalated } = quorum;
    const yeses = approved.toSorted().map((person) => [person, termOfApproval(quorum, person)]);
    if (needs.some(isStrict)) audience = shortHash(JSON.stringify([needs, yeses, escalated]));
    const times = escalations(quorum).map(({ at }) => at);
    row.escalateAt = times.length > 0 ? Math.min(...times) : null;
  }
  row.lane = laneOf(row, audience);
  count(tx, row, row.lane, 1);
}

/** Stores a waiting request whose quorum may have changed. */
export function requeue(tx: Tx, row: RequestRow): void {
  leaveQueue(tx, row);
  joinQueue(tx, row);
  tx.staged.requests.set(row.seq, row);
}
