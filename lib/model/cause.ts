import { shorten } from "./json";
import type { Cause, CauseCode, Status } from "./types/request";

export interface Circumstances {
  status: Status;
  code: CauseCode;
  rule: string;
  /** The limit, threshold or injection rule behind `code`. */
  guardRule: string | null;
  grant: string | null;
  wouldBe?: "allow" | "hold";
  /** Holdpoint runs it, not the agent. */
  connected: boolean;
  detail: string | null;
  /** The note of the decision that led here. */
  note: string | null;
  /** What of the request is gone. */
  erased?: string[];
  /** The approvals that it waits for, if not just anyone's. */
  missing?: string;
  /** The payload, if a person has edited it. */
  edit?: string;
}

/** Stands in for an injection rule where the classifier gave no verdict. */
export const UNREAD_RULE = "classifier-unavailable";

const NOT_AGAIN = "Do not send it again";

/** Where the code says all. */
const BY_CODE: Partial<Record<CauseCode, string>> = {
  invalid_payload: "Not run: the payload is not valid. Correct it and send it again.",
  queue_full: "Not run: too many of your requests wait for a person. Try again once some are decided.",
  out_of_scope: `Not run: it is outside the scope of your key, which only an admin can widen. ${NOT_AGAIN}.`,
  revoked: "Not run: the agent was revoked.",
  duplicate: `Not run yet: an equal request is running or may have run, so a person must approve this one. ${NOT_AGAIN}.`,
  rejected_before: `Not run yet: a person rejected an equal request, so a person must approve this one. ${NOT_AGAIN}.`,
  edited_before: `Not run yet: a person edited an equal request, which is named in "related", so a person must approve this one. The edit stands in for it. ${NOT_AGAIN}.`,
  approval_lapsed: `Not run yet: the approvals that it had are no longer enough, so it waits for a person again. ${NOT_AGAIN}.`,
  call_changed: "Not run yet: the policy changed the outbound call, so a person must approve the new one.",
  already_rejected: `Not run: a person has already rejected this very call. ${NOT_AGAIN}.`,
  expired: "Not run: it expired while it waited. Send it again if it is still needed.",
  cancelled: "Not run: it was cancelled.",
  retry: `Not finished: Holdpoint will try again by itself. ${NOT_AGAIN}.`,
  needs_person: `Not run: it failed in a way that a person must fix, and is listed for them. ${NOT_AGAIN}.`,
  retries_exhausted: `Not run: the target stayed unavailable, and it is listed for a person. ${NOT_AGAIN}.`,
  error: "It failed with an error. Sending it again unchanged is unlikely to help.",
  no_answer: `It may have run: there was no clear answer. ${NOT_AGAIN} before someone has checked.`,
  error_in_answer: `Not confirmed: the target took the call, but its answer reports an error. It may have run in part or not at all, and is listed for a person. Do not report it as done. ${NOT_AGAIN} before someone has checked.`,
  invalid_result: `It ran, but the answer is not as expected. ${NOT_AGAIN}.`,
  not_confirmed: `It ran, but the target did not confirm the effect. ${NOT_AGAIN}.`,
  partial: `It ran, but only some recipients were accepted; the result says which. ${NOT_AGAIN} to those.`,
};

function headline({ status, code, rule, connected }: Circumstances): string {
  const byRule = code === "rule" ? `rule "${rule}"` : null;
  switch (status) {
    case "blocked":
      return `Not run: ${byRule ? `${byRule} blocks it` : "no rule allows it"}. ${NOT_AGAIN}.`;
    case "pending_approval":
      return `Not run yet: ${byRule ? `${byRule} says that ` : ""}a person must approve it.`;
    case "approved":
      return `Not run yet: ${byRule ? `${byRule} allows it` : code === "grant" ? "it is allowed" : "a person approved it"}. ${
        connected ? "Holdpoint will run it." : "Claim it, run it and report the result."
      }`;
    case "executing":
      return `It is running. ${NOT_AGAIN}.`;
    case "completed":
      return code === "resolved" ? "It ran, as a person has confirmed." : "It ran.";
    case "rejected":
      return `Not run: a person rejected it. ${NOT_AGAIN}.`;
    default:
      return "Not run, as a person has settled.";
  }
}

/** What a guard says, in words that fit a request as well as a step. */
function guardSays(code: CauseCode, rule: string | null | undefined): string | undefined {
  switch (code) {
    case "paused":
      return "a person has paused this agent or all of Holdpoint until an admin resumes it";
    case "limit":
      return rule ? `the limit "${rule}" leaves no room` : "a limit cannot be checked";
    case "loop":
      return "the circuit breaker found a loop";
    case "injection":
      return rule === UNREAD_RULE
        ? "the injection classifier could not read some text in this run"
        : "text in this run looks like a prompt injection";
    default:
      return undefined;
  }
}

function opening(circumstances: Circumstances): string {
  const { status, code, guardRule, wouldBe, connected } = circumstances;
  if (status === "simulated") {
    return `Not run: this is a dry run. It would ${wouldBe === "allow" ? "have been allowed" : "have waited for a person"}.`;
  }
  const guard = guardSays(code, guardRule);
  if (!guard) return BY_CODE[code] ?? headline(circumstances);
  if (status === "pending_approval") return `Not run yet: ${guard}, so a person must approve it. ${NOT_AGAIN}.`;
  if (status !== "approved") return `Not run: ${guard}. Sending it again now will not help.`;
  return `Not run yet: it is approved, but ${guard}. ${connected ? "Holdpoint will run it when it can" : "Claim it later"}. ${NOT_AGAIN}.`;
}

function causeOf(code: CauseCode, words: string, rule?: string | null, detail?: string | null): Cause {
  const cause: Cause = { code, message: detail ? `${words} Details: ${detail}` : words };
  if (rule) cause.rule = rule;
  if (detail) cause.detail = detail;
  return cause;
}

const EDIT_QUOTED = 2000;

function editSays({ status, code }: Circumstances, edit: string): string {
  const ran = status === "completed" || status === "unverified" || code === "error";
  const refused = status === "rejected" || status === "blocked";
  const what = ran
    ? "what ran instead of yours"
    : refused
      ? "the edit, which may not run either"
      : "what stands in for yours";
  const payload = shorten(edit, EDIT_QUOTED);
  return `A reviewer edited the payload on purpose, so do not send or run your original. This is ${what}: ${payload}`;
}

/** Says whether the request ran, why not, and whether to try again, in words that a model can act on. */
export function explain(circumstances: Circumstances): Cause {
  const { code, rule, guardRule, detail, note, missing, edit } = circumstances;
  const cause = causeOf(code, opening(circumstances), code === "rule" ? rule : guardRule, detail);
  if (code === "grant" && circumstances.grant) {
    cause.grant = circumstances.grant;
    cause.message += ` A reviewer's grant (${cause.grant}) covers it.`;
  }
  if (missing) cause.message += ` Still missing: ${missing}.`;
  if (edit) cause.message += ` ${editSays(circumstances, edit)}`;
  const { erased } = circumstances;
  if (erased) cause.message += ` Its ${erased.join(" and ")} ${erased.length > 1 ? "have" : "has"} since been erased.`;
  if (note) cause.message += ` The reviewer's note: ${note}`;
  return cause;
}

const EDIT_FAULTS: Partial<Record<CauseCode, string>> = {
  default: "no rule allows it",
  invalid_payload: "the payload is not valid",
  out_of_scope: "it is outside the scope of the agent's key",
  injection: "it looks like a prompt injection",
};

/** Tells a reviewer why their edit may not run. */
export function explainBlockedEdit({ code, rule, detail }: Pick<Cause, "code" | "rule" | "detail">): Cause {
  const why = EDIT_FAULTS[code] ?? guardSays(code, rule) ?? `rule "${rule}" blocks it`;
  return causeOf(code, `The edit may not run: ${why}. The request stays as it was.`, rule, detail);
}

/** Says why a run may not go on. */
export function explainStop({ code, rule, detail }: { code: CauseCode; rule?: string; detail?: string }): Cause {
  return causeOf(code, `Stop here: ${guardSays(code, rule)}.`, rule, detail);
}
