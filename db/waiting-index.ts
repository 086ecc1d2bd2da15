import type { AuditRow, RequestRow } from "./rows";

export type Placed = Pick<RequestRow, "seq" | "fingerprint" | "lane">;

/** A place in the audit log. The hash tells it from the same place in a log that has lost its end and grown again. */
export type Link = Pick<AuditRow, "seq" | "hash">;

const MAX_EARLY = 64;

/** Small enough for V8 to keep without an object. */
function keyOf(fingerprint: string): number {
  let key = 0;
  for (let at = 0; at < fingerprint.length; at++) key = (Math.imul(key, 67) + fingerprint.charCodeAt(at)) | 0;
  return key & 0x3fffffff;
}

/** Where `seq` is, or belongs, in a rising list. */
function placeOf(seqs: number[], seq: number): number {
  let low = 0;
  for (let high = seqs.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((seqs[middle] as number) < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The requests that wait for a person, by fingerprint. In the database's index each would change a page of its own,
 * which costs a third of a submission, so they enter that only when they stop waiting. This one is in memory, knows
 * only what is committed, and gives candidates: it may name too many, and never too few.
 */
export class WaitingIndex {
  /** It is right about every request that has no later audit entry than this one. Null until it is loaded. */
  upTo: Link | null = null;
  /** Several are in rising order. */
  readonly #seqs = new Map<number, number | number[]>();
  /** After an edit or an erasure, a row no longer tells under which key it was filed. */
  readonly #keys = new Map<number, number>();
  /** This process's commits after a gap. Without them it would be behind again by the time the gap was read. */
  readonly #early: [from: Link, to: Link, rows: Placed[]][] = [];

  /** Oldest first. The list must be used at once. */
  candidates(fingerprint: string): readonly number[] | undefined {
    const found = this.#seqs.get(keyOf(fingerprint));
    return typeof found === "number" ? [found] : found;
  }

  note({ seq, fingerprint, lane }: Placed): void {
    const was = this.#keys.get(seq);
    const key = lane === null ? undefined : keyOf(fingerprint);
    if (key === was) return;
    if (was !== undefined) this.#remove(was, seq);
    if (key !== undefined) this.#add(key, seq);
  }

  /** Takes the requests that the entries after `from` have changed, once that is where it stands. */
  follow(from: Link, to: Link, rows: Placed[]): void {
    if (!this.upTo) return;
    if (from.seq > this.upTo.seq) {
      if (this.#early.push([from, to, rows]) > MAX_EARLY) this.#early.shift();
    } else if (from.seq === this.upTo.seq && from.hash === this.upTo.hash) {
      for (const row of rows) this.note(row);
      this.upTo = to;
      for (const commit of this.#early.splice(0)) this.follow(...commit);
    }
  }

  #add(key: number, seq: number): void {
    this.#keys.set(seq, key);
    const found = this.#seqs.get(key);
    if (found === undefined) return void this.#seqs.set(key, seq);
    const seqs = typeof found === "number" ? [found] : found;
    seqs.splice(placeOf(seqs, seq), 0, seq);
    this.#seqs.set(key, seqs);
  }

  #remove(key: number, seq: number): void {
    this.#keys.delete(seq);
    const found = this.#seqs.get(key);
    if (Array.isArray(found) && found.length > 1) found.splice(placeOf(found, seq), 1);
    else this.#seqs.delete(key);
  }
}
