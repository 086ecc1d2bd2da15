import type { ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { tooMany } from "@/lib/records/guards/rate";
import type { Caller } from "@/lib/records/requests/answer";
import type { Refusable, Room } from "./room";
import { LARGE_BYTES, readBody } from "./wire";

/** The rooms of one kind of caller. No kind can take another's. */
export interface Quarters {
  open: Room;
  working: Room;
  bytes: Room;
  kept: Room;
  stallMs: number;
}

/** The room that one call holds. Whoever makes one must `end` it. */
export class Visit {
  readonly #quarters: Quarters;
  readonly #who: string;
  readonly #outgoing: ServerResponse;
  #working = 0;
  #bytes = 0;
  #kept = 0;
  #waited = false;

  /** Throws `rate_limited` if the caller has too many calls open. */
  constructor(quarters: Quarters, who: string, outgoing: ServerResponse) {
    if (!quarters.open.take(who, 1)) throw tooMany("Too many calls are open at once.");
    this.#quarters = quarters;
    this.#who = who;
    this.#outgoing = outgoing;
  }

  /** The body. A large one stays in the socket until there is room for it. */
  read(): Promise<string> {
    return readBody(this.#outgoing.req, (size) => this.carry(size));
  }

  /** Takes room for a large body or answer, until the answer has left. A caller who stalls meanwhile is cut off. */
  async carry(size: number, refusable: Refusable = "when crowded"): Promise<void> {
    const { bytes, stallMs } = this.#quarters;
    const outgoing = this.#outgoing;
    const taken = Math.min(size, MAX_BODY_BYTES);
    if (!bytes.take(this.#who, taken)) await bytes.queue(this.#who, taken, refusable);
    this.#bytes = taken;
    outgoing.setTimeout(stallMs, () => {
      if (outgoing.writableLength > 0 || !outgoing.req.complete) outgoing.destroy();
    });
    this.#requireCaller();
  }

  /** Takes a turn to be worked on, as `weight` ordinary calls would. There is a promise only if it must wait. */
  work(weight = 1, refusable: Refusable = "when crowded"): Promise<void> | undefined {
    const { working } = this.#quarters;
    if (working.take(this.#who, weight)) {
      this.#working = weight;
      return;
    }
    return working.queue(this.#who, weight, refusable).then(() => {
      this.#working = weight;
      this.#requireCaller();
    });
  }

  /** Gives the turn back. */
  rest(): void {
    if (this.#working > 0) this.#quarters.working.leave(this.#who, this.#working);
    this.#working = 0;
  }

  /** `mustAnswer` is for a decision, whose answer waits for no room. */
  caller(waitMs: number, mustAnswer = false): Caller {
    const outgoing = this.#outgoing;
    return {
      waitMs,
      isGone: () => outgoing.destroyed || outgoing.req.method === "HEAD",
      onGone(gone) {
        outgoing.once("close", gone);
        return () => void outgoing.off("close", gone);
      },
      beginWait: (forPerson) => this.#beginWait() || !forPerson,
      makeRoom: (size) => {
        if (size <= 2 * LARGE_BYTES || this.#bytes > 0 || mustAnswer) return;
        this.rest();
        // What has been recorded, or waited for, is owed its answer.
        return this.carry(size, outgoing.req.method === "POST" || this.#waited ? "never" : "when crowded");
      },
    };
  }

  end(): void {
    const { open, kept } = this.#quarters;
    this.rest();
    open.leave(this.#who, 1);
    if (this.#kept > 0) kept.leave(this.#who, this.#kept);
    if (this.#bytes === 0) return;
    if (this.#outgoing.destroyed) this.#unload();
    else this.#outgoing.once("close", () => this.#unload());
  }

  /** False if its large body still takes up the room of those that are on their way. */
  #beginWait(): boolean {
    this.rest();
    this.#waited = true;
    if (this.#bytes === 0) return true;
    if (!this.#quarters.kept.take(this.#who, this.#bytes)) return false;
    this.#kept += this.#bytes;
    this.#unload();
    return true;
  }

  #unload(): void {
    this.#quarters.bytes.leave(this.#who, this.#bytes);
    this.#bytes = 0;
  }

  #requireCaller(): void {
    if (this.#outgoing.destroyed) throw tooMany("The caller left before its turn came.");
  }
}
