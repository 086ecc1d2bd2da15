import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { type Contents, sealText } from "@/lib/model/chain";
import { isInDoubt, isOpen, isWaiting, TRANSITIONS } from "@/lib/model/status";
import type { AuditData } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";
import type { CauseCode, Status } from "@/lib/model/types/request";
import { type Appended, appendAudit } from "@/lib/records/audit/append-audit";
import { type Share, setShare } from "@/lib/records/guards/meters";
import { joinQueue, leaveQueue, quorumOf, requeue, setQuorum } from "./waiting";

export interface Change {
  status: Status;
  code: CauseCode;
  actor: Actor;
  at: number;
  /** The audit entry's type, where the status alone does not name it. */
  type?: string;
  data?: AuditData;
  contents?: Contents;
  /** The limit, threshold or injection rule behind `code`. */
  guardRule?: string;
  /** When a worker should take it up, if not at once. */
  dueAt?: number;
  /** The end of the lease, for `executing`. */
  leaseUntil?: number;
  /** Lists it under Needs attention, with the requests that share this fault. */
  attention?: string;
}

/** A new reason to wait does not put off the escalation. */
function beginWaiting(tx: Tx, row: RequestRow, at: number): void {
  row.grantId = null;
  if (row.quorum !== null) {
    const quorum = quorumOf(row);
    setQuorum(row, {
      ...quorum,
      since: row.status === "pending_approval" ? quorum.since : at,
      entry: tx.state.seq + 1,
    });
  }
  joinQueue(tx, row);
}

/** A request counts against the limits from its submission, then from each start, and not at all if it never ran. */
function shareAfter(row: RequestRow, { status, code, at, leaseUntil }: Change): Share {
  const { countedAt, ran, cost } = row;
  if (isWaiting(status)) return { countedAt: countedAt ?? at, ran: row.uncertain ? ran : 0, cost };
  // An error that the agent reports, or a read's 404, is the answer to a call that was made.
  const wasMade = status === "executing" || status === "completed" || isInDoubt(status) || code === "error";
  if (!wasMade) return { countedAt: null, ran: 0, cost };
  return { countedAt: ran && leaseUntil === undefined ? countedAt : at, ran: 1, cost };
}

/** Writes a status with all that follows from it: the timers, the counts and the audit entry. */
export function recordStatus(tx: Tx, row: RequestRow, change: Change): Appended {
  const { status, code, actor, at } = change;
  if (status === "pending_approval") beginWaiting(tx, row, at);
  setShare(tx, row, shareAfter(row, change), at);
  row.guardRule = change.guardRule ?? null;
  row.status = status;
  row.code = code;
  row.updatedAt = at;
  row.dueAt = change.dueAt ?? (status === "approved" && row.connector !== null ? at : null);
  row.deadlineAt = isWaiting(status) ? row.expiresAt : (change.leaseUntil ?? null);
  row.attention = change.attention ?? null;
  if (status !== "executing") row.verifyUntil = null;
  if (isWaiting(status)) row.resultEntry = null;
  const appended = appendAudit(tx, {
    type: change.type ?? (status === "pending_approval" ? "request.held" : `request.${status}`),
    actor,
    at,
    request: row,
    data: {
      agent: row.agent,
      action: row.action,
      status,
      code,
      guard: change.guardRule,
      grant: row.grantId ?? undefined,
      ...change.data,
    },
    contents: change.contents,
  });
  row.entry = appended.seq;
  row.size += appended.size;
  if (change.contents?.result && !isWaiting(status)) row.resultEntry = appended.seq;
  tx.staged.requests.set(row.seq, row);
  return appended;
}

/**
 * Audits a step of a request that goes on waiting for a person. The entry has no status, so nothing that follows the
 * log takes it for another hold.
 */
export function recordStep(
  tx: Tx,
  row: RequestRow,
  step: Pick<Change, "actor" | "at" | "data" | "contents"> & { type: string },
): Appended {
  const data = { agent: row.agent, action: row.action, ...step.data };
  const appended = appendAudit(tx, { ...step, request: row, data });
  row.entry = appended.seq;
  row.size += appended.size;
  requeue(tx, row);
  return appended;
}

/** It is a write, and may have had its effect. */
export function mayHaveRun(row: RequestRow): boolean {
  return row.uncertain === 1 && !row.readOnly;
}

/** Once a write may have run, no ending may claim that it did not, until a person has checked. */
function honest(row: RequestRow, change: Change): Change {
  const deniesRunning =
    !isOpen(change.status) && !["completed", "unverified", "outcome_unknown"].includes(change.status);
  if (!mayHaveRun(row) || !deniesRunning) return change;
  const last = change.contents?.detail ? JSON.parse(change.contents.detail.text) : `Then it ended as ${change.status}.`;
  return {
    ...change,
    status: "outcome_unknown",
    code: "no_answer",
    data: { ...change.data, endedAs: change.status },
    contents: { ...change.contents, detail: sealText(`An earlier attempt had no clear answer. ${last}`) },
    attention: change.attention ?? "no_answer",
  };
}

/** The one way to change a status. It changes `row`, which must have been read in this unit. */
export function transition(tx: Tx, row: RequestRow, wanted: Change): Appended {
  const change = honest(row, wanted);
  if (!TRANSITIONS[row.status].includes(change.status)) {
    throw new Error(`Request ${row.id} cannot go from ${row.status} to ${change.status}.`);
  }
  leaveQueue(tx, row);
  row.told = 0;
  return recordStatus(tx, row, change);
}
