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
  /** A reader keeps SQLite's write-ahead log from being emptied, so the old bytes are still in the files. */
  lingers: boolean;
}
