import type { OutcomeKind } from "./call";
import type { FindingView, LimitUse } from "./guard";
import type { Effect } from "./verdict";

export type Status =
  | "blocked"
  | "pending_approval"
  | "approved"
  | "executing"
  | "completed"
  | "simulated"
  | "rejected"
  | "expired"
  | "cancelled"
  | "failed"
  | "outcome_unknown"
  | "unverified";

export type CauseCode =
  | "rule"
  | "default"
  | "invalid_payload"
  | "out_of_scope"
  | "limit"
  | "loop"
  | "injection"
  | "queue_full"
  | "paused"
  | "revoked"
  | "duplicate"
  | "rejected_before"
  | "edited_before"
  | "call_changed"
  | "approval_lapsed"
  | "decision"
  | "grant"
  | "already_rejected"
  | "expired"
  | "cancelled"
  | "retry"
  | "resolved"
  | "needs_person"
  | "retries_exhausted"
  | "error"
  | "no_answer"
  | "error_in_answer"
  | "invalid_result"
  | "not_confirmed"
  | "partial";

export interface Cause {
  code: CauseCode;
  /** For a model to act on: whether it ran, why not, whether to try again. */
  message: string;
  rule?: string;
  /** With the code `grant`: its id. */
  grant?: string;
  /** The particulars that `message` includes: invalid fields, a condition's error, the target's answer. */
  detail?: string;
}

/**
 * `duplicate`: an equal request was open or unsettled. `rejected_before`: a person rejected an equal one in this run.
 * `may_have_run`: it waits for a person again, after an attempt with no clear answer.
 * `injection`: its payload or result has a finding. `edited_before`: it repeats the original of `related`, which a
 * person edited.
 */
export type Flag = "duplicate" | "rejected_before" | "edited_before" | "injection" | "may_have_run";

export type Resolution = "ran" | "did_not_run" | "retry";

export interface DecisionView {
  decision: "approve" | "reject" | Resolution;
  /** The person's e-mail address. */
  by: string;
  at: string;
  note: string | null;
}

/** JSON as text, so that no parser on the way rounds a number or reorders a key. */
export type JsonText = string;

/**
 * A person changed the payload. A claim of such a request must carry `"edited": true`, by which the agent says that
 * it will run the request's `payload` and not its own; without it the answer is 422 `edit_not_acknowledged`, and the
 * request stays approved.
 */
export interface Edit {
  /** The latest edit's author and time. */
  by: string;
  at: string;
  /** The payload that the agent sent. The API gives it as exact JSON, like `payload`. */
  original: JsonText;
}

/** Where a request stands with the rules that say who decides. */
export interface Approval {
  /** Who has approved the current digest, in order. */
  by: string[];
  /** Every one must be met. One person's approval counts toward each rule that admits them. */
  rules: {
    rule: string;
    approvals: number;
    /** How many of those are still to be given. */
    missing: number;
    /** Who may still give one, those it has escalated to included; null for any reviewer or admin. */
    from: string[] | null;
    /** `at` is when it is due, and null once it is `done` or no longer waited for. */
    escalation: { to: string[]; at: string | null; done: boolean } | null;
  }[];
}

/** What the viewer may do with a request that waits. Any reviewer or admin may reject. */
export interface Rights {
  approve: boolean;
  edit: boolean;
  /** Sentences for the viewer; null where they may, and for a request that does not wait. */
  whyNotApprove: string | null;
  whyNotEdit: string | null;
}

export interface RequestView {
  id: string;
  agent: string;
  run: string;
  action: string;
  status: Status;
  cause: Cause;
  dryRun: boolean;
  /** Only when it is `simulated`. */
  wouldBe?: "allow" | "hold";
  /** The policy's latest word. `rule` is a rule's id, `default`, `schema`, `scope` or `cost`. */
  verdict: { effect: Effect; rule: string; policyVersion: number };
  /** The id of the grant that let it through in a person's place. */
  grant: string | null;
  /** What runs: the latest edit, if there is one. */
  payload: JsonText;
  /** Only once something was erased. An erased `payload` reads `{}`, and the other contents null. */
  erased?: ("payload" | "result")[];
  edited: Edit | null;
  /** Null where one approval by any reviewer is enough and nothing escalates. */
  approval: Approval | null;
  context: JsonText | null;
  reason: string | null;
  /** A `Call`; null when the agent runs the action itself. */
  call: JsonText | null;
  result: JsonText | null;
  digest: string;
  flags: Flag[];
  /** The id of the equal request that a flag or the cause refers to. */
  related: string | null;
  decisions: DecisionView[];
  attempts: number;
  url: string;
  createdAt: string;
  updatedAt: string;
  expiresAt: string | null;
}

/** A request as a row of a list. */
export interface RequestSummary {
  id: string;
  /** Its place in the order of arrival. */
  seq: number;
  agent: string;
  action: string;
  status: Status;
  code: CauseCode;
  rule: string | null;
  flags: Flag[];
  /** The payload's first 4,000 characters, so possibly cut off in the middle of a value. */
  payloadStart: string;
  edited: boolean;
  approval: Approval | null;
  createdAt: string;
  expiresAt: string | null;
}

export interface AttemptView {
  number: number;
  startedAt: string;
  endedAt: string | null;
  outcome: OutcomeKind | null;
  detail: string | null;
  /** The `Call` that was sent; null when the agent ran it. */
  call: JsonText | null;
  answer: JsonText | null;
}

/** All that a person needs to decide or settle one request. */
export interface Review {
  request: RequestView;
  /** From the policy: what the action does, and the rule that decided. */
  description: string | null;
  rule: { id: string; when: string | null; description: string | null } | null;
  /** What the same agent asked for just before, newest first. */
  before: RequestSummary[];
  related: { request: RequestSummary; decisions: DecisionView[] } | null;
  attempts: AttemptView[];
  /** The findings that taint its run. */
  findings: (FindingView & { run: string })[];
  /** While it waits: the limits that it counts against. */
  limits: LimitUse[];
  /** What the viewer may do now. `decide` is enough to reject; `approve` and `edit` say the rest. */
  can: Rights & { decide: boolean; cancel: boolean; dismiss: boolean; resolve: Resolution[] };
}

export interface InboxItem extends RequestSummary {
  can: Rights;
}

export interface InboxFilter {
  agent?: string;
  action?: string;
  /** Only what the viewer can still approve. */
  mine?: boolean;
}

export interface Inbox {
  /** Oldest first. */
  items: InboxItem[];
  more: boolean;
  /** The floods among `items`, each with the last `seq` that is listed and the number of requests behind that. */
  folds: { agent: string; action: string; after: number; pending: number }[];
  /** All that wait, whatever the filter. */
  total: number;
  /** Those of `total` that the viewer can still approve. */
  mine: number;
  /** Under the filter, the 50 largest sets of two or more requests with one agent and action; the largest first. */
  groups: { agent: string; action: string; pending: number }[];
  agents: { name: string; pending: number }[];
  /** Actions that wait. */
  actions: string[];
}

export interface Overview {
  pending: number;
  attention: number;
  /** Those that have failed or are silent. */
  troubledJobs: number;
  /** What the background tasks could not do. Each counts under `attention`. */
  setAside: string[];
  /** Also counts a heartbeat that does not arrive. */
  brokenChannels: number;
  /** Nothing starts, and new requests are blocked. */
  paused: boolean;
  /** The audit entry of that pause, or 0. */
  pauseEntry: number;
  pausedAgents: { name: string; pauseEntry: number }[];
  hasAgents: boolean;
  hasDecisions: boolean;
  hasPolicy: boolean;
}

/** Requests that ended badly for one reason at one connector. */
export interface AttentionGroup {
  /** Null for actions that the agent ran itself. */
  connector: string | null;
  status: "failed" | "outcome_unknown" | "unverified";
  fault: string;
  /** The newest request's particulars. */
  detail: string | null;
  count: number;
  /** The newest request's `seq`; a group retry takes only requests up to it. */
  upTo: number;
  /** The audit entry of the latest change to any of them. */
  lastEntry: number;
  firstAt: string;
  lastAt: string;
  /** The oldest twenty. */
  items: RequestSummary[];
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}
