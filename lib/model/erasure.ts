import * as z from "zod";
import type { AuditEntry } from "./types/audit";
import type { HitCounts, Part } from "./types/erasure";

export const PARTS: Part[] = ["payloads", "results"];

export const confirmation = z.literal(true, "must be true, because an erasure cannot be undone");

/** An admin's erasure of a request or of what a run or a job reported, and retention's of many. */
export const ERASURE_TYPES = ["request.erased", "run.erased", "job.erased", "retention.erased"];

/** With the request's `seq` after it, it replaces the hash of an erased payload. No hash has a space. */
export const ERASED_FINGERPRINT = "erased ";

export function isPayloadErased({ fingerprint }: { fingerprint: string }): boolean {
  return fingerprint.startsWith(ERASED_FINGERPRINT);
}

/** The parts with which a content of this name goes. One that can quote either goes with the first. */
export function partsOf(name: string): Part[] {
  if (name === "policy") return [];
  if (["detail", "content", "excerpt"].includes(name)) return PARTS;
  return ["result", "output", "problems"].includes(name) ? ["results"] : ["payloads"];
}

/** Adds the counts in words. */
export function withSummary(requests: number, runs: number, jobEntries: number): HitCounts {
  const counts = Object.entries({ request: requests, run: runs, "job message": jobEntries })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`);
  return { requests, runs, jobEntries, summary: new Intl.ListFormat("en-GB").format(counts) };
}

/** Numbers in the form `5-9,12`. */
export function writeRanges(numbers: number[]): string {
  const ranges: [number, number][] = [];
  for (const number of new Set(numbers.toSorted((a, b) => a - b))) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/** A content is in one of four classes: of no part, of one, of the other, or of both. */
export function classOf(parts: Part[]): number {
  return (parts.includes("payloads") ? 1 : 0) + (parts.includes("results") ? 2 : 0);
}

const CLASSES = [0, 1, 2, 3];
/** An entry has four bits for the count of each class. */
const BITS = 4;
const MAX_COUNT = 2 ** BITS - 1;

/**
 * Tells erased contents from missing ones. An erasure's entry comes long after the entries that it names, so what is
 * gone is remembered until then, in two bytes for each entry.
 */
export class Absences {
  #gone = new Uint16Array(0);
  #absent = 0;
  #erased = 0;

  /** The entry has the digest of a content of this name, and the content is not there. */
  miss(seq: number, name: string): void {
    if (seq >= this.#gone.length) {
      const grown = new Uint16Array(2 * seq);
      grown.set(this.#gone);
      this.#gone = grown;
    }
    this.#gone[seq] = (this.#gone[seq] as number) + (1 << (BITS * classOf(partsOf(name))));
    this.#absent++;
  }

  /** Takes an erasure's entry as the reason for what is gone from the entries after `after`. */
  explain({ data }: Pick<AuditEntry, "data">, after = 0): void {
    const classes = CLASSES.filter((one) => one & classOf([data.parts].flat() as Part[]));
    for (const range of String(data.entries).split(",")) {
      const [first = 0, last = first] = range.split("-").map(Number);
      for (let seq = Math.max(first, after + 1); seq <= last && seq < this.#gone.length; seq++) {
        for (const one of classes) {
          const count = ((this.#gone[seq] as number) >> (BITS * one)) & MAX_COUNT;
          this.#gone[seq] = (this.#gone[seq] as number) - (count << (BITS * one));
          this.#absent -= count;
          this.#erased += count;
        }
      }
    }
  }

  tally(): { erased: number; absent: number; firstAbsent?: number } {
    const counts = { erased: this.#erased, absent: this.#absent };
    return this.#absent > 0 ? { ...counts, firstAbsent: this.#gone.findIndex((gone) => gone > 0) } : counts;
  }
}

export function absenceText({ absent, firstAbsent }: { absent: number; firstAbsent?: number }): string {
  return `Contents that are missing, though no erasure is recorded: ${absent}, the first in entry ${firstAbsent}.`;
}
