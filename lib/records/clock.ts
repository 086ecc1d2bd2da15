import { uptime } from "node:os";
import { HOUR, MINUTE, SECOND } from "@/lib/model/time";

/** Smaller corrections of the system clock are followed at once. Nodes may differ by as much. */
const TOLERANCE_MS = 2 * SECOND;
/** A larger step is ignored until it has lasted this long. */
export const HOLD_MS = MINUTE;
/** And it counts for what cannot be undone only once it has been followed for this long. */
const CONFIRM_MS = 10 * MINUTE;

/** All in milliseconds. */
export interface TimeSources {
  /** The system clock, which can be set. */
  wall(): number;
  /** Cannot be set, but on some systems stands still while the machine sleeps. */
  monotonic(): number;
  /** Cannot be set, and goes on during a sleep. It is coarse and slow to read. */
  uptime(): number;
}

export const SYSTEM_TIME: TimeSources = {
  wall: () => Date.now(),
  monotonic: () => performance.now(),
  uptime: () => uptime() * SECOND,
};

/**
 * The system's time without its short-lived jumps. Expiry, erasure, schedules and the audit log's times all take
 * lasting effects from one wrong reading, so through a jump this clock counts on from the last good one.
 *
 * Times are kept as offsets from the monotonic clock.
 */
export class SteadyClock {
  /** How often this clock has itself jumped: after a sleep, or to follow a step that lasted. */
  steps = 0;
  readonly #sources: TimeSources;
  #offset: number;
  #uptimeOffset: number;
  /** The step that is being ignored. */
  #held: { offset: number; since: number } | undefined;
  /** The time before a step forward that is not confirmed yet. */
  #confirmed: { offset: number; until: number } | undefined;

  /** `startAt` is the time by another steady clock, if one is known. */
  constructor(startAt?: number, sources = SYSTEM_TIME) {
    const elapsed = sources.monotonic();
    this.#sources = sources;
    this.#offset = (startAt ?? sources.wall()) - elapsed;
    this.#uptimeOffset = sources.uptime() - elapsed;
  }

  readonly now = (): number => {
    const wall = this.#sources.wall();
    const elapsed = this.#sources.monotonic();
    const offset = wall - elapsed;
    if (Math.abs(offset - this.#offset) > TOLERANCE_MS && !this.#acceptsStep(offset, elapsed))
      return Math.round(elapsed + this.#offset);
    this.#offset = offset;
    this.#held = undefined;
    return wall;
  };

  /** Like `now`, but without a recent step forward. For work that cannot be undone and can wait, such as erasure. */
  confirmedNow(): number {
    const now = this.now();
    const elapsed = this.#sources.monotonic();
    return Math.min(now, Math.round(elapsed + (this.#confirmedOffset(elapsed) ?? Infinity)));
  }

  /** How far the system clock is ahead of this one, while a step is being ignored. */
  ignoredStepMs(): number | undefined {
    this.now();
    return this.#held && Math.round(this.#held.offset - this.#offset);
  }

  /** A long gap before a start may be downtime, or a machine that booted with a wrong clock. It is unconfirmed too. */
  resumeFrom(lastKnownAt: number): void {
    const elapsed = this.#sources.monotonic();
    if (this.now() - lastKnownAt > HOUR)
      this.#confirmed = { offset: lastKnownAt - elapsed, until: elapsed + CONFIRM_MS };
  }

  #confirmedOffset(elapsed: number): number | undefined {
    return this.#confirmed && elapsed < this.#confirmed.until ? this.#confirmed.offset : undefined;
  }

  #acceptsStep(offset: number, elapsed: number): boolean {
    const sleptMs = this.#sources.uptime() - elapsed - this.#uptimeOffset;
    if (sleptMs > TOLERANCE_MS / 2) {
      this.#uptimeOffset += sleptMs;
      this.#offset += sleptMs;
      this.steps++;
      if (Math.abs(offset - this.#offset) <= TOLERANCE_MS) return true;
    }
    if (!this.#held || Math.abs(offset - this.#held.offset) > TOLERANCE_MS) this.#held = { offset, since: elapsed };
    const confirmed = this.#confirmedOffset(elapsed);
    const undoesStep = confirmed !== undefined && offset < this.#offset && offset >= confirmed - TOLERANCE_MS;
    if (!undoesStep && elapsed - this.#held.since < HOLD_MS) return false;
    if (offset > this.#offset) this.#confirmed = { offset: confirmed ?? this.#offset, until: elapsed + CONFIRM_MS };
    this.steps++;
    return true;
  }
}
