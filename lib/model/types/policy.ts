import type { JsonText } from "./request";
import type { Effect, Need } from "./verdict";

export interface PolicyVersion {
  version: number;
  /** An actor, as the audit log writes it. */
  appliedBy: string;
  appliedAt: string;
}

export interface PolicyView {
  /** 0 while none has been applied. */
  version: number;
  /** Except on the command line, `[redacted]` stands for each credential that was typed into it. */
  text: string;
  appliedBy: string | null;
  appliedAt: string | null;
}

/** A text that may become the policy. */
export interface Draft {
  text: string;
  /** The version that it started from, whose credentials each `[redacted]` stands for. By default, the one in force. */
  base?: number;
}

export interface Applied {
  version: number;
  changed: boolean;
}

/** What a person adds to a save or a rollback, where the preview asks for it. */
export interface Confirmations {
  /** They know that a shorter retention erases contents. */
  erase?: boolean;
  /** The value of each secret that goes somewhere new, by its name. It is compared, and never stored. */
  secrets?: Record<string, string>;
}

export interface LineMessage {
  line: number;
  message: string;
}

/** One entry of the policy that a draft adds, removes or changes. Credentials in it are masked. */
export interface PolicyChange {
  kind: "added" | "removed" | "changed";
  /** Such as "rule reads" or "setting retention". */
  entry: string;
  /** Such as "max: 10 → 0". */
  details: string[];
  warnings: string[];
}

/** What a shorter retention would erase of what is stored. `requests` counts those that lose any content. */
export interface RetentionCut {
  atOnce: { contents: number; requests: number };
  /** Includes `atOnce`. */
  withinHour: { contents: number; requests: number };
  /** The new periods and these counts in words. */
  summary: string;
}

/** A secret that a draft would send where the command line has not set it up to go. */
export interface UnboundSecret {
  name: string;
  origin: string;
  /** Only the value of one that is set can be typed again. */
  isSet: boolean;
  /** The same in words, with what to do. */
  why: string;
}

export interface PolicyPreview {
  /** The version in force, which the draft was compared with. */
  version: number;
  /** The gravest first. */
  changes: PolicyChange[];
  /** Null unless something is kept for less long. */
  retentionCut: RetentionCut | null;
  /** Empty on the command line. */
  unboundSecrets: UnboundSecret[];
  warnings: LineMessage[];
}

/** The merged draft, or why there is none. */
export type Merge = { text: string } | { conflict: string };

export interface DraftCheck {
  faults: LineMessage[];
  /** Likely slips that do not keep it from being saved. They are looked for once it has no faults. */
  warnings: LineMessage[];
  /** A credential is written out in it. */
  showsCredentials: boolean;
  /** The version in force. */
  version: number;
}

/** A call to try. */
export interface Trial {
  agent: string;
  action: string;
  payload: JsonText;
  context?: JsonText;
}

export interface Said {
  effect: Effect;
  /** A rule's id, `default`, `schema`, `scope` or `cost`. */
  rule: string;
}

export interface TrialResult extends Said {
  detail: string | null;
  when: string | null;
  needs: Need[];
  readOnly: boolean;
  action: string;
  payload: JsonText;
  context: JsonText | null;
  /** A `Call`; null when the agent would run the action itself. */
  call: JsonText | null;
  /** What the policy in force says. */
  inForce: Said;
}

/** Which requests were looked at. */
export interface Coverage {
  /** How many were judged, and when the oldest of them arrived. */
  judged: number;
  since: string | null;
  /** Those of them that a person rejected. */
  rejected: number;
  /** Older ones exist that were not looked at. */
  more: boolean;
  /** `unreached` were due when the time or the bytes ran out. */
  skipped: { erased: number; tooLarge: number; outOfScope: number; unreached: number };
  /** The same in words. */
  summary: string;
}

/**
 * `rejected` and `edited`: a person did that, and the draft would allow what the agent asked. `call`: the verdict
 * stays, and the outbound call differs. `people`: it stays held, for other people or another number of them.
 */
export type ChangeKind = "rejected" | "edited" | "looser" | "call" | "people" | "stricter";

/** Requests of one agent and action whose verdict changes in one way. */
export interface VerdictChange {
  kind: ChangeKind;
  agent: string;
  action: string;
  from: Said;
  to: Said;
  count: number;
  /** The ids of the newest few. */
  examples: string[];
}

export interface Replay {
  /** The version in force, which the draft was compared with. */
  version: number;
  coverage: Coverage;
  counts: Record<ChangeKind, number>;
  /** The gravest first. */
  changes: VerdictChange[];
  /** How many more groups there are. */
  moreChanges: number;
  /** Rejected requests that both policies allow: a guard held them, or an earlier version did. */
  rejectedAndStillAllowed: number;
}

export interface SuggestedRule {
  id: string;
  agent: string[];
  action: string;
  when?: string;
  effect: "allow" | "block";
}

export interface Evidence {
  decisions: number;
  people: number;
  runs: number;
  firstAt: string;
  lastAt: string;
  /** The ids of the newest few. */
  examples: string[];
}

export interface Suggestion {
  rule: SuggestedRule;
  /** The rule as an item of `rules`. */
  yaml: string;
  evidence: Evidence;
  /** The policy, or the parser of commands, says that all it allows is a read. */
  onlyReads: boolean;
  /** The fields, such as `payload.id`, in which it takes any id or any text. */
  openFields: string[];
  /** The fields whose values it spells out, and which may be about a person. No version of the policy is ever erased. */
  personalFields: string[];
}

export interface Suggestions {
  coverage: Coverage;
  /** The most decisions first. */
  suggestions: Suggestion[];
  /** What was decided often enough, and why it gets no rule. */
  withheld: { agent: string; action: string; decisions: number; why: string }[];
  /** How many decisions a rule needs. */
  needed: { allow: number; block: number };
}
