import { guardOf, waitOf } from "@/components/guards/words";
import type { DecisionView, Flag, RequestSummary, RequestView, Status } from "@/lib/model/types/request";

export const DECIDED: Record<DecisionView["decision"], string> = {
  approve: "Approved",
  reject: "Rejected",
  ran: "Marked as having run",
  did_not_run: "Marked as not run",
  retry: "Retried",
};

const FLAGS: Record<Flag, string> = {
  duplicate: "Duplicate",
  rejected_before: "Rejected before",
  edited_before: "Edited before",
  injection: "Possible injection",
  may_have_run: "May have run",
};

/** What a list warns of. A request of a tainted run has no flag of its own. */
export function flagsOf({ flags, code }: RequestSummary): string[] {
  return [...new Set(code === "injection" ? [...flags, code] : flags)].map((flag) => FLAGS[flag]);
}

const STANDING: Record<Status, string> = {
  pending_approval: "It waits for a person.",
  approved: "It may run, and has not yet.",
  executing: "It is running.",
  completed: "It ran.",
  simulated: "It was part of a dry run and did not run.",
  blocked: "It was blocked and did not run.",
  rejected: "It was rejected and did not run.",
  expired: "It expired and did not run.",
  cancelled: "It was cancelled and did not run.",
  failed: "It failed.",
  outcome_unknown: "It may have run.",
  unverified: "It ran, but not provably as intended.",
};

/** Whether it ran, for a person. The request's own cause speaks to the agent. */
export function standingOf({ status, cause, wouldBe }: RequestView): string {
  const [guard, wait] = [guardOf(cause), waitOf(cause)];
  if (wouldBe)
    return `${STANDING[status]} It would have ${wouldBe === "allow" ? "been allowed" : "waited for a person"}.`;
  if (status === "blocked" && guard) return `It was blocked by ${guard} and did not run.`;
  return status === "approved" && wait ? `It is approved, and waits ${wait}.` : STANDING[status];
}

export function resultTitle({ status, call }: RequestView): string {
  if (status === "simulated") return "Simulated result: the policy’s example";
  return call === null ? "Result, as the agent reports it" : "Result";
}

/** Why a request that was waiting no longer does. */
export function describeEnd(request: RequestView): string {
  const last = request.decisions.at(-1);
  return last ? `${DECIDED[last.decision]} by ${last.by}. ${standingOf(request)}` : standingOf(request);
}
