import type { RequestRow } from "./rows";

export type Placed = Pick<RequestRow, "seq" | "fingerprint" | "original" | "lane">;

/** Small enough for V8 to keep without an object. */
function keyOf(fingerprint: string): number {
  let key = 0;
  for (let at = 0; at < fingerprint.length; at++) key = (Math.imul(key, 67) + fingerprint.charCodeAt(at)) | 0;
  return key & 0x3fffffff;
}

/**
 * The requests that wait for a person, by fingerprint. In the database's index each would change a page of its own,
 * which costs a third of a submission, so they enter that only when they stop waiting. This one is in memory, knows
 * only what is committed, and gives candidates: it may name too many, and never too few.
 */
export class WaitingIndex {
  /** It is right about every request that has no later audit entry than this one. Null until it is loaded. */
  upTo: number | null = null;
  /** Set while it is being read from the database. */
  loading: Promise<void> | null = null;
  /** Several are in rising order. */
  readonly #seqs = new Map<number, number | number[]>();

  /** Oldest first. The list must be used at once. */
  candidates(fingerprint: string): readonly number[] | undefined {
    const found = this.#seqs.get(keyOf(fingerprint));
    return typeof found === "number" ? [found] : found;
  }

  note({ seq, fingerprint, original, lane }: Placed): void {
    if (original !== null) this.#remove(keyOf(original), seq);
    if (lane === null) this.#remove(keyOf(fingerprint), seq);
    else this.#add(keyOf(fingerprint), seq);
  }

  /** Takes this process's own commit if nothing is missing before it, which spares reading it back. */
  follow(from: number, to: number, rows: Placed[]): void {
    if (from !== this.upTo || this.loading) return;
    for (const row of rows) this.note(row);
    this.upTo = to;
  }

  #add(key: number, seq: number): void {
    const found = this.#seqs.get(key);
    if (found === undefined || found === seq) return void this.#seqs.set(key, seq);
    const seqs = typeof found === "number" ? [found] : found;
    const before = seqs.findLastIndex((other) => other <= seq);
    if (seqs[before] !== seq) seqs.splice(before + 1, 0, seq);
    this.#seqs.set(key, seqs);
  }

  #remove(key: number, seq: number): void {
    const found = this.#seqs.get(key);
    const at = Array.isArray(found) ? found.indexOf(seq) : -1;
    if (Array.isArray(found) && at >= 0) found.splice(at, 1);
    if (found === seq || (Array.isArray(found) && found.length === 0)) this.#seqs.delete(key);
  }
}
