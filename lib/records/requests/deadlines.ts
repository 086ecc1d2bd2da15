import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Outcome } from "@/lib/model/types/call";
import type { ActionSpec } from "@/lib/policy/policy";
import { endAttempt } from "./attempts";
import { changeAfter } from "./endings";
import { transition } from "./transition";

export function isOverdue(row: RequestRow, at: number): boolean {
  return row.deadlineAt !== null && row.deadlineAt <= at;
}

/** Ends a request that waited too long. If it waited for a target, that is a lasting fault and reaches a person. */
export function expire(tx: Tx, row: RequestRow, at: number): void {
  if (row.status !== "approved" || row.tries === 0)
    return void transition(tx, row, { status: "expired", code: "expired", actor: SYSTEM, at });
  const contents = { detail: sealText("The request expired before its next attempt.") };
  transition(tx, row, {
    status: "failed",
    code: "retries_exhausted",
    attention: "expired",
    actor: SYSTEM,
    at,
    contents,
  });
}

export function expired(): Problem {
  return new Problem("expired", "The request has expired, and will not run.");
}

/** Ends the request if its time is up, though no sweep has found it yet, and then says so. */
export function expireIfOverdue(tx: Tx, row: RequestRow, at: number): Problem | null {
  if (!isOverdue(row, at)) return null;
  expire(tx, row, at);
  return expired();
}

const INTERRUPTED: Outcome = {
  kind: "no_answer",
  fault: "interrupted",
  detail: "Holdpoint stopped, or lost its database, while the call was in flight.",
  result: null,
};

/** Takes a request from an owner who has gone silent. */
export function lapse(tx: Tx, row: RequestRow, action: ActionSpec, at: number): void {
  if (row.verifyUntil !== null) {
    // Only a read was in flight; the next worker repeats it.
    tx.staged.requests.set(row.seq, Object.assign(row, { dueAt: at, deadlineAt: null }));
  } else if (row.connector !== null) {
    endAttempt(tx, row, "no_answer", changeAfter(row, action, INTERRUPTED, at));
  } else {
    endAttempt(tx, row, "no_answer", {
      status: "outcome_unknown",
      code: "no_answer",
      attention: row.approved ? "no_report" : undefined,
      actor: SYSTEM,
      at,
      contents: { detail: sealText("The agent claimed it and never reported a result.") },
    });
  }
}
