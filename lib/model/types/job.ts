import type { RunEnding } from "./run";

export type JobState = "new" | "ok" | "running" | "stopped" | "dry_run" | "late" | "silent" | "failed";

/** How successes are reported: each one, in the digest, or not at all. */
export type JobNotify = "always" | "digest" | "failure";

export type Schedule = { cron: string; timezone: string } | { everyMs: number; timezone: string };

/** A run is `lost` when its end could not be seen: Holdpoint was down, or its job left the policy. */
export type JobOutcome = "running" | RunEnding | "hung" | "lost";

/** Whether trying again can help. */
export type FailureKind = "passing" | "lasting";

export interface JobRunView {
  agent: string;
  run: string;
  /** `waiting` also while a run that has not finished waits for a reviewer, and `stopped` while a guard stops it. */
  outcome: JobOutcome | "stopped";
  startedAt: string;
  endedAt: string | null;
  /** Null when the run reported no usage. */
  tokens: number | null;
  exitCode: number | null;
  failure: FailureKind | null;
  fault: string | null;
  attempts: number | null;
}

export interface JobView {
  name: string;
  agent: string;
  description: string | null;
  state: JobState;
  /** One of its runs waits for a request to be decided or carried out. */
  waiting: boolean;
  schedule: Schedule;
  graceMs: number;
  maxRuntimeMs: number;
  requires: string[];
  notify: JobNotify;
  /** The next expected start that lies ahead. */
  nextAt: string | null;
  /** The start that did not come, while it is late or silent. */
  missedAt: string | null;
  lastSuccessAt: string | null;
  /** The run that failed, until a later one succeeds. */
  failedRun: JobRunView | null;
  /** Its latest runs, newest first. */
  history: JobRunView[];
  /** Of the last seven days; null when no run reported any usage. */
  tokens: number | null;
  /** Its part of the tokens of those days, from 0 to 1. */
  tokenShare: number | null;
}

export interface ListedJob extends JobView {
  /** A credential. Null for auditors. */
  pingUrl: string | null;
}

export interface JobDetail extends ListedJob {
  /** It has neither an output schema nor required actions, so even a ping without a body proves a run. */
  provenByPing: boolean;
  /** An admin has put its agent in a dry run. */
  dryRun: boolean;
  /** What `failedRun` reported, and what was found wrong with it. */
  error: string | null;
  problems: string[];
  /** How the output of the latest run that finished begins; empty when it gave none. */
  lastOutput: { agent: string; run: string; text: string; cut: boolean } | null;
}

/** One page of the jobs that a search finds, those in trouble first. */
export interface JobPage {
  items: JobDetail[];
  /** How many jobs come before this page. */
  offset: number;
  /** Of all pages. */
  total: number;
  next: string | null;
}
