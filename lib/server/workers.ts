import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "@/lib/model/problem";
import type { Connector } from "@/lib/model/types/call";
import { escalateOverdue } from "@/lib/operations/execution/escalate";
import { foldTallies } from "@/lib/operations/execution/fold-tallies";
import { refiler } from "@/lib/operations/execution/refile";
import { renewLeases } from "@/lib/operations/execution/renew";
import { sendCall } from "@/lib/operations/execution/send";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { takeDue } from "@/lib/operations/execution/take";
import { verifyCall } from "@/lib/operations/execution/verify";
import { foldUsage } from "@/lib/operations/usage/fold";
import { LEASE_MS } from "@/lib/records/attempts";
import type { Gate } from "@/lib/records/gate";
import type { Recording, Slot, Work } from "@/lib/records/work";
import { CHECKPOINT_MS, checkpointer } from "./checkpointer";
import { jobWatcher, WATCH_MS } from "./job-watch";
import { NOTIFY_MS, notifier } from "./notifier";
import { UPKEEP_MS, upkeep } from "./upkeep";

const POLL_MS = 200;
const FOLD_MS = 1000;
/** Readers fold in what is missing themselves, so this only keeps that little. */
const USAGE_MS = 2000;
const RECORD_AGAIN_MS = 500;

/** One connector's work on this node. Lanes share nothing, so a slow target holds up only its own. */
interface Lane {
  busy: number;
  /** Something may have become due since the lane last looked. */
  woken: boolean;
  pumping: boolean;
  /** It had no room when it last looked, so something may be due. */
  full: boolean;
}

/** Runs what is due. It polls the database, which is the only queue; commits only wake it early. */
export class Workers {
  readonly #gate: Gate;
  readonly #report: (error: unknown) => void;
  readonly #lanes = new Map<string, Lane>();
  /** What this node holds a lease on, by `seq`. */
  readonly #held = new Map<number, Work>();
  /** Taking, sending and recording. */
  readonly #calls = new Set<Promise<unknown>>();
  /** Rounds of polling. On a slow database there is always one, so a shutdown cannot wait for a gap in them. */
  readonly #rounds = new Set<Promise<unknown>>();
  readonly #timers: NodeJS.Timeout[] = [];
  #stoppedAt: number | null = null;

  constructor(gate: Gate, report: (error: unknown) => void) {
    this.#gate = gate;
    this.#report = report;
  }

  start(): void {
    const gate = this.#gate;
    gate.reserve = (connector) => this.#reserve(connector);
    gate.changes.listen((rows) => {
      for (const { connector, dueAt } of rows)
        if (connector && dueAt !== null && dueAt <= gate.now()) this.#wake(connector);
    });
    const catchUp = this.#every(POLL_MS, () => gate.changes.catchUp());
    gate.store.engine.listen(catchUp);
    this.#every(POLL_MS, async () => {
      for (const connector of await gate.store.read.dueConnectors(gate.now())) this.#wake(connector);
    });
    this.#every(POLL_MS, async () => {
      if (this.#stoppedAt === null) await sweepDeadlines(gate, (seq) => this.#held.has(seq));
    });
    const goOn = (): boolean => this.#stoppedAt === null;
    this.#every(POLL_MS, () => escalateOverdue(gate));
    this.#every(POLL_MS, refiler(gate, goOn));
    const watchNow = this.#every(WATCH_MS, jobWatcher(gate));
    watchNow();
    this.#every(FOLD_MS, () => foldTallies(gate));
    this.#every(USAGE_MS, () => foldUsage(gate, goOn));
    this.#every(
      UPKEEP_MS,
      upkeep(gate, () => this.#stoppedAt === null),
    );
    const track = (sending: Promise<void>): void => this.#track(this.#calls, sending);
    this.#every(NOTIFY_MS, notifier(gate, track, goOn));
    this.#every(
      CHECKPOINT_MS,
      checkpointer(gate, () => this.#stoppedAt === null),
    );
    this.#every(LEASE_MS / 4, async () => {
      if (this.#held.size > 0) await renewLeases(gate, [...this.#held.keys()]);
    });
  }

  /** Starts nothing new, and returns once the calls in flight have ended and are recorded. */
  async stop(): Promise<void> {
    this.#stoppedAt = performance.now();
    while (this.#calls.size > 0) await Promise.all(this.#calls);
    for (const timer of this.#timers.splice(0)) clearInterval(timer);
    await Promise.all(this.#rounds);
  }

  #track(tasks: Set<Promise<unknown>>, work: Promise<unknown>): void {
    const task = work.catch(this.#report).finally(() => tasks.delete(task));
    tasks.add(task);
  }

  /** Repeats a duty, never two at once. Returns the way to ask for one more round now. */
  #every(intervalMs: number, duty: () => Promise<void>): () => void {
    let running = false;
    let asked = false;
    const rounds = async (): Promise<void> => {
      running = true;
      try {
        do {
          asked = false;
          await duty();
        } while (asked && this.#stoppedAt === null);
      } finally {
        running = false;
      }
    };
    const ask = (): void => {
      asked = true;
      if (!running && this.#timers.length > 0) this.#track(this.#rounds, rounds());
    };
    this.#timers.push(setInterval(ask, intervalMs));
    return ask;
  }

  #lane(connector: string): Lane {
    const lane = this.#lanes.get(connector) ?? { busy: 0, woken: false, pumping: false, full: false };
    this.#lanes.set(connector, lane);
    return lane;
  }

  /** A lane with room pumps until nothing is due, so one that rests with room has no request that this would overtake. */
  #reserve({ name, concurrency }: Connector): Slot | undefined {
    const lane = this.#lane(name);
    if (this.#stoppedAt !== null || lane.pumping || lane.busy >= concurrency) return undefined;
    lane.busy++;
    let slot: Slot | undefined;
    const filled = new Promise<Work | undefined>((resolve) => {
      slot = resolve;
    });
    this.#track(
      this.#calls,
      filled.then((work) => {
        lane.busy--;
        return work ? this.#run(name, lane, work) : this.#roomMade(name, lane);
      }),
    );
    return slot;
  }

  /** A needless look would cost two queries, and meanwhile keep new calls from starting with their submission. */
  #roomMade(connector: string, lane: Lane): void {
    if (lane.full || lane.pumping) this.#wake(connector);
  }

  #wake(connector: string): void {
    const lane = this.#lane(connector);
    lane.woken = true;
    if (!lane.pumping) this.#track(this.#calls, this.#pump(connector, lane));
  }

  async #pump(connector: string, lane: Lane): Promise<void> {
    lane.pumping = true;
    try {
      // Calls that end in the same turn of the event loop make room together.
      await new Promise(setImmediate);
      while (lane.woken && this.#stoppedAt === null) {
        lane.woken = false;
        const { busy } = lane;
        const taken = await takeDue(this.#gate, connector, busy);
        lane.full = busy >= (this.#gate.config.cached?.policy.connectors.get(connector)?.concurrency ?? 0);
        if (taken) lane.woken = true;
        for (const work of taken ?? []) this.#track(this.#calls, this.#run(connector, lane, work));
      }
    } finally {
      lane.pumping = false;
    }
  }

  async #run(connector: string, lane: Lane, work: Work): Promise<void> {
    const { seq, verifyUntil } = work.request.row;
    this.#held.set(seq, work);
    lane.busy++;
    try {
      const recording = await (verifyUntil === null ? sendCall : verifyCall)(this.#gate, work).finally(() => {
        lane.busy--;
        this.#roomMade(connector, lane);
      });
      await this.#record(recording);
    } finally {
      if (this.#held.get(seq) === work) this.#held.delete(seq);
    }
  }

  /** The outcome is known only here, so it is offered until the database takes it or a shutdown runs out of patience. */
  async #record(recording: Recording): Promise<void> {
    for (const since = performance.now(); ; await sleep(RECORD_AGAIN_MS)) {
      try {
        return void (await recording());
      } catch (error) {
        const givenUp = this.#stoppedAt !== null && performance.now() - Math.max(since, this.#stoppedAt) > LEASE_MS;
        if (givenUp || !(error instanceof Problem)) throw error;
        this.#report(error);
      }
    }
  }
}
