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

export interface Cause {
  code: string;
  /** For a model to act on: whether it ran, why not, whether to try again. */
  message: string;
  rule?: string;
  /** With the code `grant`: its id. */
  grant?: string;
  detail?: string;
}

/** A request as the gate last described it. In `payload` and `result`, very large integers are `bigint`. */
export interface GateRequest<Payload = object> {
  id: string;
  agent: string;
  run: string;
  action: string;
  /** What runs. After a reviewer's edit it is not what the agent sent. */
  payload: Payload;
  /** `rounded` is a number of the edit that neither a `number` nor a `bigint` can hold. */
  edited: { by: string; at: string; original: Payload; rounded?: string } | null;
  /** What an admin or retention has erased. An erased payload reads `{}`, and an erased result null. */
  erased?: ("payload" | "result")[];
  /** The id of the grant that let it through in a person's place. */
  grant: string | null;
  status: Status;
  cause: Cause;
  /** The outbound call of a connector; null when the agent runs the action itself. */
  call: object | null;
  result: unknown;
  digest: string;
  flags: string[];
  decisions: { decision: string; by: string; at: string; note: string | null }[];
  wouldBe?: "allow" | "hold";
  /** Whether the claim that came with the submission won. */
  claimed?: boolean;
  /** The request's page. */
  url: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface Success<Result> {
  ok: true;
  status: "completed";
  ran: "yes";
  /** The function's own value; on a replay or from a connector, the gate's. */
  result: Result;
  message: string;
  id: string;
  url: string;
  /** The payload that ran in place of yours, if a reviewer edited it. Give the model `message`, which says so. */
  edit?: object;
  /** The function ran, but the gate has yet to hear of it. */
  unreported?: true;
}

export interface Refusal {
  ok: false;
  /** The request's status; `unavailable` without an answer, and `invalid` if the gate would not take the call. */
  status: Exclude<Status, "completed"> | "unavailable" | "invalid";
  ran: "no" | "maybe" | "yes";
  code: string;
  /** For a model to act on: whether it ran, why not, whether to try again. */
  message: string;
  rule?: string;
  /** A dry run's example, a target's refusal, or a result that missed its schema. */
  result?: unknown;
  /** The payload that a reviewer put in place of yours. */
  edit?: object;
  /** What the function threw. */
  error?: unknown;
  id?: string;
  url?: string;
}

export type Outcome<Result> = Success<Result> | Refusal;

export interface SubmitOptions {
  /** Names this one call. The same key again reaches the same request, so a replay gets the stored result. */
  key?: string;
  /** The agent's own words, for the reviewer. */
  reason?: string;
  /** Facts about where, for the policy's conditions. */
  context?: object;
  run?: string;
  dryRun?: boolean;
  signal?: AbortSignal;
}

export interface WaitOptions {
  /** How long to wait. Without it, until the request is decided or expires, however often the gate restarts. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface CallOptions extends SubmitOptions, WaitOptions {
  /** Called once, if a person must decide. */
  onHold?: (request: GateRequest) => unknown;
  /** Reads a reviewer's edit before it is claimed. If it gives a reason, nothing runs and the request is withdrawn. */
  refuseEdit?: (edit: object) => string | undefined | Promise<string | undefined>;
  /** Return as soon as a person must decide. The request stays open, for a later call with the same `key`. */
  detach?: boolean;
  /** Do not withdraw the request after a time-out or an abort. */
  keepOpen?: boolean;
}

export type Guarded<Payload, Result> = (payload: Payload, options?: CallOptions) => Promise<Outcome<Result>>;

/** `request.id` suits a target that takes an idempotency key. */
export type Action<Payload, Result> = (payload: Payload, request: GateRequest<Payload>) => Result | Promise<Result>;

export interface Usage {
  model: string;
  inputTokens: number;
  /** The part of `inputTokens` that was read from a cache. */
  cachedInputTokens?: number;
  /** Tokens read from a cache that `inputTokens` does not include. */
  cacheReadTokens?: number;
  /** Tokens written to a cache. `inputTokens` does not include them. */
  cacheWriteTokens?: number;
  outputTokens: number;
}

export interface Step {
  /** A repeated id counts once. */
  id?: string;
  kind: "node" | "model" | "tool";
  name: string;
  /** Text from outside, to be checked for injection. */
  content?: unknown;
  usage?: Usage;
}

export interface Finding {
  rule: string;
  start: number;
  end: number;
}

export type Progress = { findings: Finding[] } & (
  | { proceed: true; cause?: undefined }
  | { proceed: false; cause: Cause }
);

export interface Finished {
  status: "succeeded" | "failed" | "invalid_output" | "unproven" | "waiting" | "unavailable" | "invalid";
  problems: string[];
}
