import type { JobState } from "./job";
import type { Status } from "./request";

export type ChannelType = "email" | "slack" | "ntfy" | "webhook";

/** What a channel can ask for. */
export type ChannelEvent = Exclude<Notice["event"], "test">;

export interface RequestItem {
  id: string;
  agent: string;
  action: string;
  expiresAt: string | null;
}

export interface LimitItem {
  /** Null for a shared limit, and for one that is not counted by run. */
  agent: string | null;
  run: string | null;
  /** Such as "10 requests per 1h". */
  allows: string;
  used: string;
}

export interface RunItem {
  agent: string;
  run: string;
  code: string;
}

export interface DigestJob {
  name: string;
  state: JobState;
  succeeded: number;
  failed: number;
  /** Of the last seven days. */
  tokenShare: number | null;
}

export interface Digest {
  from: string;
  to: string;
  /** Those in trouble come first; `moreJobs` did not fit. */
  jobs: DigestJob[];
  moreJobs: number;
  waiting: number;
  attention: number;
  brokenChannels: string[];
  submitted: number;
  completed: number;
  rejected: number;
  expired: number;
  blocked: number;
  mostBlocked: { action: string; code: string; count: number }[];
  tokens: number | null;
  modelCost: number | null;
  /** The tokens that `modelCost` leaves out. */
  unpricedTokens: number;
  actionCost: number | null;
  /** The latest checkpoint of the audit log. */
  checkpoint?: string;
}

/**
 * What a message says, as facts. No field can hold a payload, a reason or a target's answer. `count` is how many
 * events it stands for, and `items` are the first few of them.
 */
export type Notice = { count: number; output?: string } & (
  | { event: "request.held" | "request.expiring"; items: RequestItem[]; waiting: number }
  | { event: "request.escalated"; items: (RequestItem & { to: string[] })[] }
  | { event: "request.expired"; items: RequestItem[] }
  | { event: "request.needs_attention"; items: RequestItem[]; connector: string | null; fault: string; status: Status }
  | { event: "limit.near" | "limit.reached"; items: LimitItem[]; limit: string }
  | { event: "run.stopped"; items: RunItem[] }
  | {
      event: "job.succeeded" | "job.failed" | "job.silent" | "job.recovered";
      job: string;
      agent: string;
      run: string | null;
      detail: string;
    }
  | { event: "gate.was_down"; from: string; to: string; jobs: string[] }
  | { event: "gate.set_aside"; items: string[] }
  | { event: "audit.checkpoint"; checkpoint: string; seq: number }
  | { event: "audit.unsigned"; code: string; detail: string }
  | ({ event: "digest" } & Digest)
  | { event: "test"; channel: string }
);

/** `retrying` follows a fault that may pass. `gone` gets nothing until a test succeeds or its settings change. */
export type ChannelState = "new" | "ok" | "retrying" | "broken" | "gone";

export interface Standing {
  state: ChannelState;
  /** Why it is not `ok`, and since when. */
  fault: string | null;
  faultAt: string | null;
  deliveredAt: string | null;
}

export interface ChannelView extends Standing {
  name: string;
  type: ChannelType;
  /** The recipients, or the address without its credentials. */
  target: string;
  events: ChannelEvent[];
  deliveredEvent: string | null;
  waiting: { event: string; count: number; attempts: number; nextAt: string }[];
  /** Messages that were given up. */
  lost: number;
  lostAt: string | null;
}

export interface Channels {
  channels: ChannelView[];
  /** Null when no channel gets one. */
  nextDigestAt: string | null;
  heartbeat: (Standing & { target: string; everyMs: number }) | null;
}

export interface TestResult {
  ok: boolean;
  detail: string;
}
