import type { Finding, FindingView } from "./guard";
import type { Cause, JsonText, RequestView } from "./request";

/** How the run ended. A job's run is `waiting` until the requests that it requires have ended. */
export type RunEnding = "succeeded" | "failed" | "invalid_output" | "unproven" | "waiting";

export interface Finished {
  status: RunEnding;
  problems: string[];
}

/** `stopped` by a guard until a person resumes it, or by a limit or a pause until the agent goes on or finishes. */
export type RunStatus = "running" | "stopped" | RunEnding;

export type StepKind = "node" | "model" | "tool";

/** Whether the run may go on. */
export interface Progress {
  proceed: boolean;
  cause?: Cause;
  findings: Finding[];
}

export interface ModelUsage {
  model: string;
  /** Includes the cached ones. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** Null when the policy has no price for the model. */
  cost: number | null;
}

export interface RunUsage {
  requests: number;
  steps: number;
  modelCalls: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** Input and output. */
  tokens: number;
  /** Of the models that have a price. */
  modelCost: number;
  /** The tokens that `modelCost` leaves out. */
  unpricedTokens: number;
}

export interface RunSummary {
  agent: string;
  run: string;
  status: RunStatus;
  job: string | null;
  dryRun: boolean;
  /** It collects one hour of an agent's requests that name no run. */
  automatic: boolean;
  /** A finding sends its writes to a person. */
  tainted: boolean;
  /** A person can let it go on: a guard has stopped it, and it is not a job's run that has ended. */
  resumable: boolean;
  usage: RunUsage;
  startedAt: string;
  updatedAt: string;
}

interface TranscriptBase {
  /** Counts from 1. */
  step: number;
  at: string;
  /** It is the run's first step that was held, blocked or had a finding, or that would have been. */
  firstRisky: boolean;
}

export interface RequestStep extends TranscriptBase, RequestView {
  kind: "request";
  /** From its submission to its ending; null while it is open. */
  durationMs: number | null;
  /** Why it went to a person although a rule allows it, whatever became of it then. */
  heldBy: Pick<Cause, "code" | "rule"> | null;
}

/** A step that the agent reported. */
export interface ReportedStep extends TranscriptBase {
  kind: StepKind;
  /** The step's name. */
  action: string;
  status: "recorded" | "stopped";
  cause: Cause | null;
  content: JsonText | null;
  usage: ModelUsage | null;
  /** `injection` if its content had a finding. */
  flags: "injection"[];
}

export interface RunDecision {
  /** The `seq` of its audit entry. */
  entry: number;
  decision: "resume" | "close";
  by: string;
  at: string;
  note: string | null;
}

export interface RunView extends RunSummary {
  /** It is stopped, and nobody has closed it. */
  closable: boolean;
  /** The audit entry of its stop, which tells one stop from the next. */
  stopEntry: number | null;
  /** Why it is stopped. */
  cause: Cause | null;
  input: JsonText | null;
  output: JsonText | null;
  error: string | null;
  /** Of the command, as the latest finish reported it. */
  exitCode: number | null;
  problems: string[];
  /** In a dry run, the writes that ran or may have run before it became one. Otherwise null. */
  liveWrites: number | null;
  /** Who resumed or closed it, oldest first. */
  decisions: RunDecision[];
  findings: FindingView[];
  transcript: (RequestStep | ReportedStep)[];
  /** The cursor of the transcript's next page. */
  next: string | null;
}

export interface StoppedRun extends RunSummary {
  cause: Cause;
  stopEntry: number | null;
  stoppedAt: string;
  findings: FindingView[];
}
