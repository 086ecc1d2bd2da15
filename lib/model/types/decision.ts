import type { ProblemData } from "@/lib/model/problem";
import type { Approval, Cause, InboxItem, JsonText, RequestSummary, RequestView, Status } from "./request";

export interface DecisionInput {
  id: string;
  decision: "approve" | "reject";
  /** That of the request as it was shown, also with an edit. Required to approve. */
  digest?: string;
  /** The number that was shown. An approval that names another gets `stale_view`. */
  attempts?: number;
  note?: string;
  /** An edit: the whole new payload. Only with `approve`; one that changes nothing is a plain approval. */
  payload?: JsonText;
  /** The `preview` of that edit. If the edit would now turn out otherwise, the answer is `stale_digest`. */
  preview?: string;
}

/** What approving with an edit would do. Nothing is stored. */
export interface EditPreview {
  /** Send it with the decision, so that what was previewed is what runs. */
  preview: string;
  /**
   * `runs`: the viewer's approval is the last one needed. `waits`: the edit is stored, and others must approve it.
   * `blocked`: the decision would fail with `edit_blocked`, and `cause` says why.
   */
  outcome: "runs" | "waits" | "blocked";
  cause: Cause | null;
  /** False if it equals the payload as it stands. */
  changed: boolean;
  /** Compact, as it would be stored. */
  payload: JsonText;
  /** The new `Call`; null when the agent runs the action itself, or the payload is invalid. */
  call: JsonText | null;
  verdict: RequestView["verdict"];
  /** As it would stand after the viewer's approval. */
  approval: Approval | null;
  /** The ids of rules that ask for several or named people for the request as it stands, but not for the edit. */
  lifted: string[];
  /** A request that equals the edit, and is open or may have run. */
  duplicate: RequestSummary | null;
  /** The injection rule that matches in the edit, where that does not block it. */
  injection: string | null;
}

/** One value of a request. Objects are taken apart; an array, an empty object or a very large part is one value. */
export interface Field {
  part: "payload" | "context" | "call" | "reason";
  /** A JSON Pointer into the part; empty for the whole of it. */
  path: string;
  value: JsonText;
}

export interface GroupItem extends InboxItem {
  digest: string;
  attempts: number;
  /** All of its fields that are not in `shared`. A field that it lacks is simply not there. */
  fields: Field[];
}

/** A page of the requests that one agent has waiting for one action. `shared` and an item's `fields` are all of it. */
export interface Group {
  agent: string;
  action: string;
  /** From the policy: what the action does. */
  description: string | null;
  /** In the whole group, under the filter. */
  total: number;
  /** The fields that every item of this page has, with the same value. */
  shared: Field[];
  /** Oldest first. A page of large requests holds fewer than asked for. */
  items: GroupItem[];
  next: string | null;
}

export interface DecisionsInput {
  decision: "approve" | "reject";
  /** Goes with each of them. */
  note?: string;
  /** 1 to 200. To approve, each needs the digest that was shown. */
  items: { id: string; digest?: string; attempts?: number }[];
}

/** An approval that leaves others to be given is `ok`, with the status `pending_approval`. */
export type DecisionOutcome =
  { id: string; ok: true; status: Status } | { id: string; ok: false; problem: ProblemData };

export interface Decisions {
  /** In the order of the input. */
  items: DecisionOutcome[];
}
