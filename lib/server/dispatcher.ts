import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "@/lib/model/problem";
import type { Connector } from "@/lib/model/types/call";
import { sendCall } from "@/lib/operations/execution/send";
import { takeDue } from "@/lib/operations/execution/take";
import { verifyCall } from "@/lib/operations/execution/verify";
import type { Gate } from "@/lib/records/gate";
import { LEASE_MS } from "@/lib/records/requests/attempts";
import type { Recording, Slot, Work } from "@/lib/records/requests/work";
import type { Tasks } from "./tasks";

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

/** Takes each connector's due requests, sends their calls and records what came of them. */
export class Dispatcher {
  /**
   * What this node holds a lease on: for each `seq`, a mark of the taking. Not the work itself, because a
   * map's outgrown tables keep what they held from being collected young.
   */
  readonly held = new Map<number, symbol>();
  readonly #gate: Gate;
  readonly #calls: Tasks;
  readonly #report: (error: unknown) => void;
  readonly #lanes = new Map<string, Lane>();
  #stoppedAt: number | null = null;

  constructor(gate: Gate, calls: Tasks, report: (error: unknown) => void) {
    this.#gate = gate;
    this.#calls = calls;
    this.#report = report;
  }

  /** Takes nothing new from now on. What is in flight goes on. */
  stop(): void {
    this.#stoppedAt = performance.now();
  }

  #lane(connector: string): Lane {
    const lane = this.#lanes.get(connector) ?? { busy: 0, woken: false, pumping: false, full: false };
    this.#lanes.set(connector, lane);
    return lane;
  }

  /** A lane with room pumps until nothing is due, so one that rests with room has no request that this would overtake. */
  reserve({ name, concurrency }: Connector): Slot | undefined {
    const lane = this.#lane(name);
    if (this.#stoppedAt !== null || lane.pumping || lane.busy >= concurrency) return undefined;
    lane.busy++;
    let slot: Slot | undefined;
    const filled = new Promise<Work | undefined>((resolve) => {
      slot = resolve;
    });
    this.#calls.add(
      filled.then((work) => {
        lane.busy--;
        return work ? this.#run(name, lane, work) : this.#roomMade(name, lane);
      }),
    );
    return slot;
  }

  /** A needless look would cost two queries, and meanwhile keep new calls from starting with their submission. */
  #roomMade(connector: string, lane: Lane): void {
    if (lane.full || lane.pumping) this.wake(connector);
  }

  wake(connector: string): void {
    const lane = this.#lane(connector);
    lane.woken = true;
    if (!lane.pumping) this.#calls.add(this.#pump(connector, lane));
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
        for (const work of taken ?? []) this.#calls.add(this.#run(connector, lane, work));
      }
    } finally {
      lane.pumping = false;
    }
  }

  async #run(connector: string, lane: Lane, work: Work): Promise<void> {
    const { seq, verifyUntil } = work.request.row;
    const mark = Symbol();
    this.held.set(seq, mark);
    lane.busy++;
    try {
      const recording = await (verifyUntil === null ? sendCall : verifyCall)(this.#gate, work).finally(() => {
        lane.busy--;
        this.#roomMade(connector, lane);
      });
      await this.#record(recording);
    } finally {
      if (this.held.get(seq) === mark) this.held.delete(seq);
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
