/** What retention keeps for a time of its own: what was asked, and what came of it. */
export type Part = "payloads" | "results";

export interface Erasure {
  id: string;
  /** How many contents were deleted; 0 if none was left. */
  contents: number;
  /** How many repeats went with it: those that were turned away because a person had rejected this request. */
  repeats: number;
  /** The ids of the newest equal requests, twenty at most. They keep their own copies. */
  equal: string[];
  /** Its run, if that still has an input, steps or an output, which can quote the request. */
  runKept: { agent: string; run: string } | null;
  /** A reader keeps SQLite's write-ahead log from being emptied, so the old bytes are still in the files. */
  lingers: boolean;
}

export interface RunErasure extends Pick<Erasure, "contents" | "lingers"> {
  agent: string;
  run: string;
  /** How many requests the run has. This erasure does not touch them. */
  requests: number;
}

export interface NamedRequest {
  id: string;
  agent: string;
  action: string;
}

export interface LeftRequest extends NamedRequest {
  /** It is running, or a person must first say whether it ran. */
  reason: "executing" | "unsettled";
}

/** Where the words of a search stay, although its hits are erased. */
export interface Leftovers {
  left: LeftRequest[];
  /** Names of the hits' actions, runs and steps that have the words, twenty at most. */
  names: string[];
  /** The current policy has the words. */
  inPolicy: boolean;
}

/** How many of a search's hits go. `jobEntries` are what jobs logged outside any run. */
export interface HitCounts {
  requests: number;
  runs: number;
  jobEntries: number;
  /** Such as "3 requests and 1 run". Empty if there are none. */
  summary: string;
}

export interface ErasurePreview extends HitCounts, Leftovers {
  /** Those of the requests that still wait, and are cancelled first. */
  cancels: NamedRequest[];
  digest: string;
}

export interface SearchErasure extends HitCounts, Leftovers, Pick<Erasure, "contents" | "lingers"> {
  cancelled: number;
  /** Hits that came or ended during the erasure, and so were not erased. */
  newHits: number;
}
