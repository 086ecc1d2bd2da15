import { tooMany } from "@/lib/records/guards/rate";

export interface RoomSize {
  /** For all callers together, and for one of them. */
  total: number;
  share: number;
  /** A caller who holds nothing gets this much even when the room is full, so that no flood shuts out the rest. */
  floor: number;
  /** Beyond the total, this much is kept for callers who hold nothing and need more than the floor. */
  reserve?: number;
  /** How many of one caller's calls may wait for room. Twice as many may wait in all. */
  line: number;
  /** How long a line may stand still. */
  patienceMs: number;
}

/** When a call that must wait is refused: if its line is long or stands still, only the latter, or never. */
export type Refusable = "when crowded" | "when stuck" | "never";

interface Waiting {
  size: number;
  enter(): void;
  refuse: ((problem: Error) => void) | undefined;
}

interface Line {
  calls: Set<Waiting>;
  patience: NodeJS.Timeout;
}

/** Who has fewer calls than this in line is not the cause of a crowd. */
const SHORT_LINE = 16;

/** Shares out something scarce. What does not fit waits in its caller's line, and the lines take turns. */
export class Room {
  readonly #size: RoomSize;
  readonly #what: string;
  readonly #holdBack: () => boolean;
  readonly #held = new Map<string, number>();
  readonly #lines = new Map<string, Line>();
  #left: [who: string, size: number][] = [];
  #used = 0;
  #waiting = 0;

  /** `what` names the calls in a refusal. While `holdBack` says so, those in line wait for another turn of the event loop. */
  constructor(size: RoomSize, what: string, holdBack: () => boolean = () => false) {
    this.#size = size;
    this.#what = what;
    this.#holdBack = holdBack;
  }

  /** Takes room if that needs no waiting. */
  take(who: string, size: number): boolean {
    const { total, share } = this.#size;
    const held = this.#held.get(who) ?? 0;
    const fits = this.#waiting === 0 && this.#used + size <= total && held + size <= share;
    if (!fits && (held > 0 || !this.#fitsAsFirst(size) || this.#lines.has(who))) return false;
    this.#held.set(who, held + size);
    this.#used += size;
    return true;
  }

  /** Waits for room. Fails with `rate_limited`. */
  async queue(who: string, size: number, refusable: Refusable): Promise<void> {
    const { line: most, patienceMs } = this.#size;
    const length = this.#lines.get(who)?.calls.size ?? 0;
    const crowded = length >= most || (this.#waiting >= 2 * most && length >= SHORT_LINE);
    if (crowded && refusable === "when crowded") throw tooMany(`Too many ${this.#what} are waiting their turn.`);
    const line = this.#lines.get(who) ?? {
      calls: new Set(),
      patience: setInterval(() => this.#giveUp(who), patienceMs).unref(),
    };
    return new Promise((enter, refuse) => {
      line.calls.add({ size, enter, refuse: refusable === "never" ? undefined : refuse });
      this.#lines.set(who, line);
      this.#waiting++;
      if (length === 0) this.#admit();
    });
  }

  /** The room is free from the next turn of the event loop, so it also bounds a turn's work that never awaits. */
  leave(who: string, size: number): void {
    if (this.#left.push([who, size]) === 1) setImmediate(this.#free);
  }

  readonly #free = (): void => {
    if (this.#waiting > 0 && this.#holdBack()) return void setImmediate(this.#free);
    for (const [who, size] of this.#left) {
      const held = (this.#held.get(who) as number) - size;
      if (held > 0) this.#held.set(who, held);
      else this.#held.delete(who);
      this.#used -= size;
    }
    this.#left = [];
    if (this.#waiting > 0) this.#admit();
  };

  #fitsAsFirst(size: number): boolean {
    const { total, floor, reserve } = this.#size;
    return size <= floor || (reserve !== undefined && this.#used + size <= total + reserve);
  }

  #remove(who: string, line: Line, call: Waiting): void {
    line.calls.delete(call);
    this.#waiting--;
    if (line.calls.size > 0) return;
    clearInterval(line.patience);
    this.#lines.delete(who);
  }

  #giveUp(who: string): void {
    const line = this.#lines.get(who) as Line;
    for (const call of line.calls) {
      if (!call.refuse) continue;
      this.#remove(who, line, call);
      call.refuse(tooMany(`Earlier ${this.#what} are stuck, and this one's turn did not come.`));
    }
    this.#admit();
  }

  #admit(): void {
    const { total, share } = this.#size;
    let full = false;
    // A line that is served goes to the end of the map, where this loop meets it again.
    for (const [who, line] of this.#lines) {
      const first = line.calls.values().next().value as Waiting;
      const held = this.#held.get(who) ?? 0;
      if (held > 0 || !this.#fitsAsFirst(first.size)) {
        if (held + first.size > share) continue;
        // Smaller calls behind it do not pass, or a large one might never fit.
        full ||= this.#used + first.size > total;
        if (full) continue;
      }
      this.#held.set(who, held + first.size);
      this.#used += first.size;
      line.patience.refresh();
      this.#remove(who, line, first);
      if (this.#lines.delete(who)) this.#lines.set(who, line);
      first.enter();
    }
  }
}
