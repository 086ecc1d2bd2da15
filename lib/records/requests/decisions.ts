import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { isPayloadErased } from "@/lib/model/erasure";
import { Problem } from "@/lib/model/problem";
import { type Deciders, isMet, withBoundApproval } from "@/lib/model/quorum";
import { isInDoubt, isOpen } from "@/lib/model/status";
import type { UserActor } from "@/lib/model/types/identity";
import type { DecisionView, Resolution, Status } from "@/lib/model/types/request";
import { countOverruled } from "@/lib/records/guards/stop";
import { Equals, fingerprintsOf } from "./equals";
import { type Change, mayHaveRun, recordStep, transition } from "./transition";
import { forgetApprovals, quorumOf, setQuorum } from "./waiting";

export interface Decision {
  decision: DecisionView["decision"];
  actor: UserActor;
  /** As read under the lock. A yes counts only if they include the actor. */
  deciders?: Deciders;
  at: number;
  note?: string | null;
  /** Holdpoint's own words on it. */
  detail?: string;
  /** The person did not look at this very call, so it runs only on the yes that it had before. */
  unseen?: boolean;
}

const EFFECTS: Record<Decision["decision"], Pick<Change, "status" | "code" | "type">> = {
  approve: { status: "approved", code: "decision" },
  reject: { status: "rejected", code: "decision" },
  ran: { status: "completed", code: "resolved", type: "request.resolved" },
  did_not_run: { status: "failed", code: "resolved", type: "request.resolved" },
  retry: { status: "approved", code: "decision", type: "request.retried" },
};

/**
 * Records what a person said, bound to the request's digest, and moves the request accordingly. An approval that
 * leaves others to be given moves nothing. Whether a retry has the approvals it needs is checked before it starts.
 */
export function recordDecision(tx: Tx, row: RequestRow, made: Decision): void {
  const { decision, actor, deciders = new Map(), at, note, detail, unseen } = made;
  // Nobody who approved it has said that it may run a second time.
  if (decision === "retry" && mayHaveRun(row) && !row.idempotent) forgetApprovals(row);
  const isYes = decision === "approve" || (decision === "retry" && !unseen);
  if (isYes) setQuorum(row, withBoundApproval(quorumOf(row), actor.email, deciders));
  const isPartial = decision === "approve" && !isMet(quorumOf(row));
  if (isYes && !isPartial) row.approved = 1;
  if (decision === "approve" && !isPartial && row.code === "duplicate") countOverruled(tx, row.agent, "duplicate");
  if (decision === "did_not_run") row.uncertain = 0;
  if (decision === "retry") {
    row.tries = 0;
    // It gets as long again as it has had so far, and so at least its first span.
    if (row.expiresAt !== null) row.expiresAt = at + (row.expiresAt - row.createdAt);
  }
  const said = {
    actor,
    at,
    data: { decision, digest: row.digest },
    contents: { note: sealText(note), detail: sealText(detail) },
  };
  const { seq } = isPartial
    ? recordStep(tx, row, { ...said, type: "request.partly_approved" })
    : transition(tx, row, { ...said, ...EFFECTS[decision] });
  tx.staged.decisions.push({ request: row.seq, entry: seq, decision, person: actor.email, digest: row.digest, at });
}

/** How a person can settle the request now. Only the agent can repeat what the agent ran. */
export function resolutionsFor(row: RequestRow): Resolution[] {
  const unsettled = isInDoubt(row.status) || (row.status === "failed" && row.code !== "resolved");
  if (!unsettled || isPayloadErased(row)) return [];
  // Marked as not run, the mail could be sent again to those who have it.
  if (row.code === "partial") return ["ran"];
  return row.status === "unverified" || row.connector === null
    ? ["ran", "did_not_run"]
    : ["ran", "did_not_run", "retry"];
}

/** The refusal of an answer that was given for another number of attempts than the request has had. */
export async function triedAgain(q: Queries, row: RequestRow): Promise<Problem> {
  const retry = (await q.decisionsOf([row.seq])).findLast(({ decision }) => decision === "retry");
  const cause = retry ? `${retry.person} has retried the request meanwhile` : "The request has changed meanwhile";
  const effect = mayHaveRun(row) && row.status !== "completed" ? "may have run" : `is ${row.status}`;
  const count = `${row.attempts} attempt${row.attempts === 1 ? "" : "s"}`;
  return new Problem("stale_view", `${cause}: it has had ${count}, and ${effect}. Look at it again.`);
}

/**
 * Whether a person who stops the request does not know that it may have run, and waits for approval of a retry. Any
 * other change lets a rejection or withdrawal through, since to refuse it could let the call start.
 */
export function hasUnseenAttempt(row: RequestRow, attemptsShown = row.attempts): boolean {
  return attemptsShown !== row.attempts && row.status === "pending_approval" && mayHaveRun(row);
}

const SUCCEEDING: Status[] = ["approved", "executing", "completed", "unverified"];

/**
 * Loads what it takes to find, for each of these requests, the equal one that a retry would repeat: one that is
 * about to run, runs, or has run since. One that has run and was erased is the request's `related`.
 */
export async function loadSuccessors(tx: Tx, rows: RequestRow[]): Promise<(row: RequestRow) => RequestRow | undefined> {
  const { q } = tx;
  const fingerprints = [...new Set(rows.flatMap(fingerprintsOf))];
  const lastChanged = await q.requestsBySeq(await q.lastChangedEqualSeqs(fingerprints, SUCCEEDING));
  const equals = await Equals.load(tx, fingerprints, lastChanged.values());
  const erased = new Map<string | null, RequestRow>();
  for (const id of new Set(rows.flatMap(({ related }) => related ?? []))) {
    const other = await q.request(id);
    if (other?.status === "completed" && isPayloadErased(other)) erased.set(id, other);
  }
  return (row) => {
    const succeeds = (status: Status, other: RequestRow): boolean =>
      SUCCEEDING.includes(status) && (isOpen(status) || other.entry > row.seq);
    const candidates = fingerprintsOf(row).map((fingerprint) => equals.newest(fingerprint, succeeds));
    return [...candidates, erased.get(row.related)].find((other) => other && succeeds(other.status, other));
  };
}
