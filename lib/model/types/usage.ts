import type { LimitUse } from "./guard";

/** What can happen to a request. Each is counted when it happens, so one request can count under several. */
export type Happening =
  | "submitted"
  | "blocked"
  | "held"
  | "approved"
  | "rejected"
  | "already_rejected"
  | "expired"
  | "cancelled"
  | "simulated"
  | "completed"
  | "failed"
  | "outcome_unknown"
  | "unverified"
  | "granted";

export type RequestCounts = Record<Happening, number>;

/** What models used. Whatever is not known is null, never 0. */
export interface Spend {
  /** Input and output. Null when no usage was reported. */
  tokens: number | null;
  /** Includes the cached ones. */
  inputTokens: number | null;
  cachedInputTokens: number | null;
  outputTokens: number | null;
  /** Of the models that had a price. Null when none had. */
  modelCost: number | null;
  /** The tokens that `modelCost` leaves out. */
  unpricedTokens: number;
  modelCalls: number;
  /** Model calls that came without token counts. */
  unreportedCalls: number;
}

/** The shares are of the whole period, from 0 to 1. */
export interface SpendShare extends Spend {
  tokenShare: number | null;
  costShare: number | null;
}

export interface NamedSpend extends SpendShare {
  /** Null for what belongs to no job, or names no model. */
  name: string | null;
}

export interface JobSpend extends NamedSpend {
  runs: number;
  /** Runs that have reported no usage. */
  unreportedRuns: number;
}

export interface DayUsage extends SpendShare {
  /** Such as `2027-01-31`, in the policy's time zone. */
  date: string;
  tokensByJob: { name: string | null; tokens: number }[];
  requests: RequestCounts;
}

export interface ActionUsage extends RequestCounts {
  /** In lower case. */
  action: string;
  /** Of its completed requests; null when none had a cost. */
  cost: number | null;
}

export interface BlockedAction {
  action: string;
  code: string;
  /** The rule, limit or threshold. */
  rule: string | null;
  count: number;
}

export interface RefusedAction extends BlockedAction {
  status: "blocked" | "rejected";
}

export interface RunSpend {
  agent: string;
  run: string;
  job: string | null;
  tokens: number | null;
  modelCost: number | null;
  unpricedTokens: number;
  actionCost: number | null;
}

export interface LimitUsage {
  /** How full it is now, where it is fullest. */
  use: LimitUse;
  /** Where that is; null for a shared limit, and while nothing has counted. */
  agent: string | null;
  run: string | null;
  /** In the period: requests and steps that it refused, and approved requests that it made wait. */
  refused: number;
  delayed: number;
  /** In the period: the failures of what it covers, the most frequent first. */
  errors: { fault: string; count: number }[];
}

export interface Decisions {
  approved: number;
  rejected: number;
  /** Of all decisions, from 0 to 1; null without any. */
  approvalRate: number | null;
  rejectionRate: number | null;
  /** From the hold to the decision. Both are estimates from `buckets`. */
  medianMs: number | null;
  p95Ms: number | null;
  /** The last has no upper end. */
  buckets: { upToMs: number | null; count: number }[];
}

export interface JobInsight {
  kind: "job";
  job: string;
  /** Set when it is large. */
  tokenShare: number | null;
  /** Set when most of its latest runs gave the same output as the run before. */
  repeats: { same: number; of: number } | null;
  /** What the period would have cost less, had it run every `toMs`. */
  slower: { fromMs: number; toMs: number; tokens: number; modelCost: number | null } | null;
}

export interface GuardInsight {
  kind: "never_fired";
  guard: "limit" | "rule" | "breaker" | "injection";
  /** Of the limit or block rule. */
  id: string | null;
}

export type Insight = JobInsight | GuardInsight;

export interface UsageSummary extends Spend {
  /** Of completed requests; null when none had a cost. */
  actionCost: number | null;
  requests: RequestCounts;
  /** The most frequent first. */
  blocked: BlockedAction[];
}

export interface Usage extends Omit<UsageSummary, "blocked"> {
  /** Dates in `timezone`, both inclusive. */
  from: string;
  to: string;
  today: string;
  timezone: string;
  /** How many audit entries the figures do not include yet. */
  behind: number;
  days: DayUsage[];
  jobs: JobSpend[];
  agents: NamedSpend[];
  models: NamedSpend[];
  actions: ActionUsage[];
  /** What was blocked or rejected, the most frequent first. */
  refused: RefusedAction[];
  runs: {
    /** Those that reported usage, and their averages. */
    reported: number;
    meanTokens: number | null;
    meanModelCost: number | null;
    byModelCost: RunSpend[];
    byActionCost: RunSpend[];
  };
  limits: LimitUsage[];
  decisions: Decisions;
  insights: Insight[];
}

export interface UsageQuery {
  /** How many days, ending with `to`; instead of `from`. */
  days?: number | string;
  from?: string;
  to?: string;
}

/** What can be exported as CSV. */
export type UsageTable =
  "days" | "jobs" | "agents" | "models" | "actions" | "refused" | "runs" | "limits" | "decisions";
