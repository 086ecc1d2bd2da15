import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { SECOND } from "@/lib/model/time";
import type { OutcomeKind } from "@/lib/model/types/call";
import type { Actor } from "@/lib/model/types/identity";
import type { CauseCode } from "@/lib/model/types/request";
import type { Appended } from "@/lib/records/audit/append-audit";
import { type Change, transition } from "./transition";

/** A node renews its leases while its calls are in flight, so this is how long a crash goes unnoticed. */
export const LEASE_MS = 10 * SECOND;

export interface Lease {
  actor: Actor;
  owner: string;
  at: number;
  leaseMs: number;
}

/** On whose word the request runs. */
export function warrant(row: RequestRow): CauseCode {
  if (row.approved) return "decision";
  return row.grantId === null ? "rule" : "grant";
}

/** Puts the attempt on disk; only after the commit may the call leave. */
export function startAttempt(tx: Tx, row: RequestRow, { actor, owner, at, leaseMs }: Lease): void {
  // Every call and every claim passes here, whatever its connector.
  if (row.dryRun && !row.readOnly) throw new Error(`Request ${row.id} is a dry run, and must not start.`);
  row.attempts++;
  row.tries++;
  row.owner = owner;
  const data = { attempt: row.attempts, digest: row.digest, policyVersion: row.policyVersion };
  const { seq } = transition(tx, row, {
    status: "executing",
    code: warrant(row),
    actor,
    at,
    data,
    leaseUntil: at + leaseMs,
  });
  const open = { endedAt: null, endedEntry: null, outcome: null };
  tx.staged.attempts.push({ request: row.seq, number: row.attempts, owner, startedAt: at, startedEntry: seq, ...open });
}

/** Ends the latest attempt, and moves the request on. */
export function endAttempt(tx: Tx, row: RequestRow, outcome: OutcomeKind, change: Change): Appended {
  if (outcome === "no_answer" || outcome === "unclear_answer") row.uncertain = 1;
  change.data = { attempt: row.attempts, ...change.data };
  const appended = transition(tx, row, change);
  tx.staged.attempts.push({
    request: row.seq,
    number: row.attempts,
    // The stored attempt keeps its own owner and start.
    owner: "",
    startedAt: 0,
    startedEntry: 0,
    endedAt: change.at,
    endedEntry: appended.seq,
    outcome,
  });
  return appended;
}

/** Whether this owner's answer to its attempt still counts. One that comes after the lease lapsed does, if nothing followed. */
export function awaitsAnswer(row: RequestRow, owner: string, attempt: number): boolean {
  if (row.owner !== owner || row.attempts !== attempt) return false;
  return row.status === "executing"
    ? row.verifyUntil === null
    : row.status === "outcome_unknown" && row.resultEntry === null;
}
