import { Problem } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";

/** A refusal for load. It has no stack, which would cost a flood more than all the rest of refusing it. */
export function tooMany(why: string): Problem {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const problem = new Problem("rate_limited", `${why} Nothing was recorded; wait a second and try again.`, {
    retryAfterSeconds: 1,
  });
  Error.stackTraceLimit = stackTraceLimit;
  return problem;
}

/** A bucket for each key, holding one second's calls. It protects this process, so each node has its own. */
export class KeyRates {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  take(keyHash: string, perSecond: number, now: number): void {
    let bucket = this.#buckets.get(keyHash);
    if (!bucket) {
      bucket = { left: perSecond, at: now };
      this.#buckets.set(keyHash, bucket);
    }
    bucket.left = Math.min(perSecond, bucket.left + (Math.max(0, now - bucket.at) * perSecond) / SECOND);
    bucket.at = now;
    if (bucket.left >= 1) return void bucket.left--;
    throw tooMany(`This key may make ${perSecond} calls a second (ratePerKey).`);
  }
}
