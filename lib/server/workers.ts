import { escalateOverdue } from "@/lib/operations/execution/escalate";
import { foldTallies } from "@/lib/operations/execution/fold-tallies";
import { refiler } from "@/lib/operations/execution/refile";
import { renewLeases } from "@/lib/operations/execution/renew";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { foldUsage } from "@/lib/operations/usage/fold";
import type { Gate } from "@/lib/records/gate";
import { LEASE_MS } from "@/lib/records/requests/attempts";
import { CHECKPOINT_MS, checkpointer } from "./checkpointer";
import { Dispatcher } from "./dispatcher";
import { FLUSH_MS, flushWhenIdle } from "./flush";
import { jobWatcher, WATCH_MS } from "./job-watch";
import { NOTIFY_MS, notifier } from "./notifier";
import { Tasks } from "./tasks";
import { UPKEEP_MS, upkeep } from "./upkeep";

const POLL_MS = 200;
const FOLD_MS = 1000;
/** Readers fold in what is missing themselves, so this only keeps that little. */
const USAGE_MS = 2000;

/** Runs every background duty. It polls the database, which is the only queue; commits only wake it early. */
export class Workers {
  readonly #gate: Gate;
  readonly #dispatcher: Dispatcher;
  /** Calls and notifications in flight. */
  readonly #calls: Tasks;
  /** Rounds of polling. On a slow database there is always one, so a shutdown stops the timers before it waits. */
  readonly #rounds: Tasks;
  readonly #timers: NodeJS.Timeout[] = [];
  #stopped = false;

  constructor(gate: Gate, report: (error: unknown) => void) {
    this.#gate = gate;
    gate.logError = report;
    this.#calls = new Tasks(report);
    this.#rounds = new Tasks(report);
    this.#dispatcher = new Dispatcher(gate, this.#calls, report);
  }

  /** `polls` are the server's own tasks, which are repeated like the rest. */
  start(...polls: (() => Promise<void>)[]): void {
    const gate = this.#gate;
    const dispatcher = this.#dispatcher;
    const goOn = (): boolean => !this.#stopped;
    gate.reserve = (connector) => dispatcher.reserve(connector);
    gate.changes.listen((rows) => {
      for (const { connector, dueAt } of rows)
        if (connector && dueAt !== null && dueAt <= gate.now()) dispatcher.wake(connector);
    });
    const updateIndex = this.#every(POLL_MS, () => gate.store.read.loadWaitingIndex());
    const catchUp = this.#every(POLL_MS, async () => {
      if (await gate.changes.catchUp()) updateIndex();
    });
    gate.store.engine.listen(catchUp);
    this.#every(POLL_MS, async () => {
      for (const connector of await gate.store.read.dueConnectors(gate.now())) dispatcher.wake(connector);
    });
    this.#every(POLL_MS, async () => {
      if (goOn()) await sweepDeadlines(gate, (seq) => dispatcher.held.has(seq));
    });
    this.#every(POLL_MS, () => escalateOverdue(gate));
    this.#every(POLL_MS, refiler(gate, goOn));
    const watchNow = this.#every(WATCH_MS, jobWatcher(gate));
    watchNow();
    this.#every(FOLD_MS, () => foldTallies(gate));
    this.#every(USAGE_MS, () => foldUsage(gate, goOn));
    this.#every(UPKEEP_MS, upkeep(gate, goOn));
    const track = (sending: Promise<void>): void => this.#calls.add(sending);
    this.#every(NOTIFY_MS, notifier(gate, track, goOn));
    for (const poll of polls) this.#every(POLL_MS, poll);
    this.#every(FLUSH_MS, flushWhenIdle(gate));
    this.#every(CHECKPOINT_MS, checkpointer(gate, goOn));
    this.#every(LEASE_MS / 4, async () => {
      if (dispatcher.held.size > 0) await renewLeases(gate, [...dispatcher.held.keys()]);
    });
  }

  /** Starts nothing new, and returns once the calls in flight have ended and are recorded. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#dispatcher.stop();
    // The timers outlast the calls, whose leases must still be renewed.
    await this.#calls.ended();
    for (const timer of this.#timers.splice(0)) clearInterval(timer);
    await this.#rounds.ended();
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
        } while (asked && !this.#stopped);
      } finally {
        running = false;
      }
    };
    const ask = (): void => {
      asked = true;
      if (!running && this.#timers.length > 0) this.#rounds.add(rounds());
    };
    this.#timers.push(setInterval(ask, intervalMs));
    return ask;
  }
}
