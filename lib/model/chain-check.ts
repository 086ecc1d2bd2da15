import { CHAIN_START, hashEntry, seal } from "./chain";
import { Absences, ERASURE_TYPES } from "./erasure";
import type { ExportedEntry, Verification } from "./types/audit";
import type { Checkpoint } from "./types/checkpoint";

export interface Demands {
  /** Their signatures are the caller's to check. */
  checkpoints?: Checkpoint[];
  /** A content that is gone fails the check, unless an erasure's entry names it. */
  everyContent?: boolean;
  /** A content that the export has withheld fails the check. */
  exact?: boolean;
  /** Anyone who had the log in hand could have added the entries after the last checkpoint. */
  isCopy?: boolean;
}

/** Nothing in a file could prove that a filter made its gaps, so the check fails either way. */
const IF_FILTERED =
  "If the file was exported with a filter, that is expected and no sign of tampering. Only the whole log can be verified: export it without filters";

/** Checks entries one after the other, from the first entry of the log on. */
export class ChainCheck {
  #entries = 0;
  #withheld = 0;
  #head = CHAIN_START;
  readonly absences = new Absences();
  readonly #demands: Demands;
  /** The checkpoints that lie ahead, the nearest last. */
  readonly #ahead: Checkpoint[];
  readonly #vouched: number | undefined;
  #hasUnsignedErasure = false;

  constructor(demands: Demands) {
    const furthestFirst = (demands.checkpoints ?? []).toSorted((one, other) => other.seq - one.seq);
    this.#demands = demands;
    this.#vouched = furthestFirst[0]?.seq;
    this.#ahead = furthestFirst.filter(({ seq }) => seq > 0);
  }

  /** Null if the entry is the right next one. `dataText` is its data as compact JSON. */
  add(entry: ExportedEntry, dataText: string): Verification | null {
    const { seq, at, type, actor, request = null, data, prev, hash, contents = {}, withheld } = entry;
    if (seq > this.#entries + 1 && this.#demands.isCopy)
      return this.fail(`is missing or out of order: entry ${seq} stands in its place. ${IF_FILTERED}`);
    if (seq !== this.#entries + 1) return this.fail(`is missing or out of order: entry ${seq} stands in its place`);
    if (prev !== this.#head) return this.fail("does not follow from the entry before it");
    if (hash !== hashEntry({ seq, at, type, actor, request, data: dataText, prev }))
      return this.fail("was changed: it does not match its hash");
    while (this.#ahead.at(-1)?.seq === seq) {
      const signed = this.#ahead.pop() as Checkpoint;
      if (signed.hash !== hash)
        return this.fail(`is not the one that was signed at ${signed.at}: it or an earlier one was rewritten`);
    }
    const digests = data.contents ?? {};
    for (const name in contents) {
      const { salt, text } = contents[name] as { salt: string; text: string };
      // Without a fixed length, the start of a text could be moved into its salt.
      if (salt.length !== 36 || seal(text, salt).digest !== digests[name]) {
        return this.fail(`was changed: its ${name} does not match its digest`);
      }
    }
    for (const name in digests) {
      if (name in contents) continue;
      if (!withheld?.includes(name)) this.absences.miss(seq, name);
      else if (this.#demands.exact) return this.fail(`lacks its ${name}, which the export says it has withheld`);
      else this.#withheld++;
    }
    if (ERASURE_TYPES.includes(type)) {
      const isUnsigned = this.#demands.isCopy === true && seq > (this.#vouched ?? seq);
      this.#hasUnsignedErasure ||= isUnsigned;
      this.absences.explain(entry, isUnsigned ? this.#vouched : 0);
    }
    this.#entries = seq;
    this.#head = hash;
    return null;
  }

  /** Blames the entry that is due next. */
  fail(fault: string): Verification {
    return failure(this.#entries + 1, fault);
  }

  /** The verdict on a log that ends here. */
  end(): Verification {
    const [furthest] = this.#ahead;
    if (furthest)
      return this.fail(
        `is missing: the log ends before it, and the checkpoint of ${furthest.at} covers ${furthest.seq}${this.#demands.isCopy ? `. ${IF_FILTERED}` : ""}`,
      );
    const tally = this.absences.tally();
    if (this.#demands.everyContent && tally.firstAbsent) {
      const why = this.#hasUnsignedErasure
        ? `no signed erasure names it. Erasures after the checkpoint do not count: ask for \`holdpoint audit checkpoint --entry ${this.#entries}\`, which covers them`
        : "no erasure names it";
      return failure(tally.firstAbsent, `lacks a content, and ${why}. Contents missing in all: ${tally.absent}`);
    }
    const after = this.#vouched !== undefined && { unvouched: this.#entries - this.#vouched };
    const withheld = this.#withheld > 0 && { withheld: this.#withheld };
    return { ok: true, entries: this.#entries, head: this.#head, ...tally, ...withheld, ...after };
  }
}

export function failure(seq: number, fault: string): Verification {
  return { ok: false, seq, problem: `Entry ${seq} ${fault}.` };
}
