import type { RequestView, Status } from "./types/request";

/** Where each status can lead. A status that leads to itself changes the call or the phase, and is audited too. */
export const TRANSITIONS: Record<Status, readonly Status[]> = {
  pending_approval: [
    "simulated",
    "pending_approval",
    "approved",
    "rejected",
    "blocked",
    "expired",
    "cancelled",
    "outcome_unknown",
  ],
  approved: [
    "approved",
    "simulated",
    "executing",
    "pending_approval",
    "blocked",
    "expired",
    "cancelled",
    "failed",
    "outcome_unknown",
  ],
  executing: ["executing", "approved", "completed", "failed", "outcome_unknown", "unverified"],
  failed: ["approved", "completed", "failed"],
  outcome_unknown: ["approved", "executing", "completed", "failed", "outcome_unknown", "unverified"],
  unverified: ["completed", "failed"],
  completed: [],
  simulated: [],
  blocked: [],
  rejected: [],
  expired: [],
  cancelled: [],
};

export const STATUSES = Object.keys(TRANSITIONS) as Status[];

/** It has not started, or is between two attempts: it can still expire or be cancelled. */
export function isWaiting(status: Status): boolean {
  return status === "pending_approval" || status === "approved";
}

export function isOpen(status: Status): boolean {
  return isWaiting(status) || status === "executing";
}

/** Its effect may exist, but nobody has confirmed it. */
export function isInDoubt(status: Status): boolean {
  return status === "outcome_unknown" || status === "unverified";
}

/** It runs, or nothing but a worker or a claim stands before that: no retry's pause, no limit, no stop. */
export function isUnderWay({ status, cause }: Pick<RequestView, "status" | "cause">): boolean {
  return status === "executing" || (status === "approved" && ["rule", "decision", "grant"].includes(cause.code));
}
