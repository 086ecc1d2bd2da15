import type { Call } from "./call";

export type Effect = "allow" | "hold" | "block";

/** What one matching hold rule asks for, beyond one approval by any reviewer. Addresses are in lower case. */
export interface Need {
  rule: string;
  /** From different people. */
  approvals: number;
  /** Null for any reviewer or admin. */
  approvers: string[] | null;
  escalate: { afterMs: number; to: string[] } | null;
}

/** What the policy says about one request. Plain data, so that it can cross a thread. */
export interface Verdict {
  effect: Effect;
  code: "rule" | "default" | "invalid_payload" | "out_of_scope" | "limit";
  /** The deciding rule's id; null when the default, the scope, the payload or its cost decided. */
  rule: string | null;
  /** The fault of the scope, payload or cost, or the error of a rule that matched by it. At most 500 characters. */
  detail: string | null;
  /** Null when the agent runs the action itself, or the request is invalid or out of scope. */
  call: Call | null;
  readOnly: boolean;
  idempotent: boolean;
  /** In millionths. Null when the action is not paid, or a block left its cost unknown. */
  cost: number | null;
  /** A read that is exempt from the breaker. */
  poll: boolean;
  /** Null for never. */
  expireAfterMs: number | null;
  /**
   * One for each matching hold rule that has `approvers`, `approvals` or `escalate`; all must be met.
   * `isStrict` in lib/model/quorum.ts tells whether one asks for several or named people.
   */
  needs: Need[];
}
