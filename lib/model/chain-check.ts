import { CHAIN_START, hashEntry, seal } from "./chain";
import { Absences } from "./erasure";
import type { ExportedEntry, Verification } from "./types/audit";
import type { Checkpoint } from "./types/checkpoint";

/** Checks entries one after the other, from the first entry of the log on. */
export class ChainCheck {
  #entries = 0;
  #head = CHAIN_START;
  readonly absences = new Absences();
  /** The checkpoints that lie ahead, the nearest last. */
  readonly #ahead: Checkpoint[];
  readonly #vouched: number | undefined;

  /** Their signatures are the caller's to check. */
  constructor(checkpoints: Checkpoint[] = []) {
    const furthestFirst = checkpoints.toSorted((one, other) => other.seq - one.seq);
    this.#vouched = furthestFirst[0]?.seq;
    this.#ahead = furthestFirst.filter(({ seq }) => seq > 0);
  }

  /** Null if the entry is the right next one. */
  add(entry: ExportedEntry): Verification | null {
    const { seq, at, type, actor, data, prev, hash, contents = {} } = entry;
    if (seq !== this.#entries + 1) return this.fail(`is missing or out of order: entry ${seq} stands in its place`);
    if (prev !== this.#head) return this.fail("does not follow from the entry before it");
    if (
      hash !== hashEntry({ seq, at, type, actor, request: entry.request ?? null, data: JSON.stringify(data), prev })
    ) {
      return this.fail("was changed: it does not match its hash");
    }
    while (this.#ahead.at(-1)?.seq === seq) {
      const signed = this.#ahead.pop() as Checkpoint;
      if (signed.hash !== hash)
        return this.fail(`is not the one that was signed at ${signed.at}: it or an earlier one was rewritten`);
    }
    const digests = data.contents ?? {};
    for (const [name, { salt, text }] of Object.entries(contents)) {
      // Without a fixed length, the start of a text could be moved into its salt.
      if (salt.length !== 36 || seal(text, salt).digest !== digests[name]) {
        return this.fail(`was changed: its ${name} does not match its digest`);
      }
    }
    for (const name in digests) if (!(name in contents)) this.absences.miss(seq, name);
    this.absences.explain(entry);
    this.#entries = seq;
    this.#head = hash;
    return null;
  }

  /** Blames the entry that is due next. */
  fail(fault: string): Verification {
    return { ok: false, seq: this.#entries + 1, problem: `Entry ${this.#entries + 1} ${fault}.` };
  }

  /** Null unless a checkpoint covers entries that have not come. */
  cutOff(): Verification | null {
    const [furthest] = this.#ahead;
    if (!furthest) return null;
    return this.fail(`is missing: the log ends before it, and the checkpoint of ${furthest.at} covers ${furthest.seq}`);
  }

  passed(): Verification & { ok: true } {
    const after = this.#vouched !== undefined && { unvouched: this.#entries - this.#vouched };
    return { ok: true, entries: this.#entries, head: this.#head, ...this.absences.tally(), ...after };
  }
}
