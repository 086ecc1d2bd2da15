import { Problem } from "@/lib/model/problem";
import { type Connection, type Engine, type Transactions, Undone } from "./engine";
import { commitUnknown, unavailable } from "./errors";
import { type Queries, queriesFor } from "./queries/queries";
import type { StateRow } from "./rows";
import {
  adopt,
  type Batch,
  type Commit,
  type Job,
  type Open,
  readState,
  run,
  saveState,
  stepsOf,
  type Tx,
} from "./transaction";

export type { Batch, Commit, Tx } from "./transaction";

/** Sees the database under the lock. It may return a repair, which then runs first in the same transaction. */
export type WriteCheck = (q: Queries, state: StateRow) => Promise<((tx: Tx) => Promise<void>) | undefined>;

/** Bounds how long one transaction holds the lock. */
const MAX_JOBS = 512;
/** Fewer jobs are not worth a commit of their own. */
const MIN_HALF = 8;
/** How long a job that nobody waits for may wait for a commit to share. */
const LATER_MS = 5;
/** On a busy event loop every turn may bring a job. No more are waited for after this long. */
const GATHER_MS = 50;

/** The one way to write: whatever waits is committed together, with one sync of the disk. */
export class Writer {
  /** Set when the database fails a write. A later commit does not clear it: one that stores little proves nothing. */
  failed = false;
  check: WriteCheck | undefined;
  readonly #engine: Engine;
  readonly #committed: (commit: Commit) => void;
  readonly #waiting: Job[] = [];
  readonly #later: Job[] = [];
  #laterTimer: NodeJS.Timeout | undefined;
  #draining: Promise<void> | null = null;
  /** The last commit, while its callers have yet to be answered. */
  #owed: { jobs: number; open: Open } | null = null;

  constructor(engine: Engine, committed: (commit: Commit) => void) {
    this.#engine = engine;
    this.#committed = committed;
  }

  /** Resolves once the input's result is on disk. */
  submit<Input, Result>(batch: Batch<Input, Result>, input: Input, repeatable: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#takeLater();
      this.#waiting.push({ batch, input, repeatable, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  /** For an input that may be lost. It goes ahead of the next job, and gets its own commit only if none comes. */
  submitLater<Input>(batch: Batch<Input, unknown>, input: Input): void {
    this.#later.push({ batch, input, repeatable: true, resolve() {}, reject() {} });
    this.#laterTimer ??= setTimeout(() => this.#takeLater(), LATER_MS);
  }

  #takeLater(): void {
    if (this.#later.length === 0) return;
    clearTimeout(this.#laterTimer);
    this.#laterTimer = undefined;
    this.#waiting.unshift(...this.#later.splice(0));
    this.#draining ??= this.#drain();
  }

  async idle(): Promise<void> {
    // A caller who is answered meanwhile may add a job for later.
    for (this.#takeLater(); this.#draining; this.#takeLater()) await this.#draining;
  }

  /** Lets the event loop turn for as long as it brings more jobs, so that they share the commit. */
  async #gather(): Promise<void> {
    const jobs = this.#waiting;
    const until = performance.now() + GATHER_MS;
    // The API takes up what a turn has brought at its very end, so in a crowd one quiet turn says nothing.
    for (let quiet = 0; quiet < (jobs.length > 1 ? 2 : 1) && jobs.length < MAX_JOBS; ) {
      const waited = jobs.length;
      await new Promise(setImmediate);
      if (performance.now() > until) return;
      quiet = jobs.length > waited ? 0 : quiet + 1;
    }
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0 || this.#owed) {
      await this.#gather();

      // Under load the callers go in two halves: the database stores one while the event loop serves the other.
      const half = Math.ceil((this.#waiting.length + (this.#owed?.jobs ?? 0)) / 2);
      const repeatable = (count: number): boolean => this.#waiting.every((job, at) => at >= count || job.repeatable);
      const halved = this.#engine.overlaps && Math.min(half, this.#waiting.length) >= MIN_HALF && repeatable(half);
      if (!halved) this.#answerOwed();
      const jobs = this.#waiting.splice(0, Math.min(halved ? half : MAX_JOBS, MAX_JOBS));
      if (jobs.length === 0) continue;
      const hurried = jobs.every((job) => job.repeatable) && (await this.#hurry(jobs));
      if (!hurried) await this.#transact(jobs);
      if (!hurried || !halved) this.#answerOwed();
    }
    this.#draining = null;
  }

  async #open(connection: Connection): Promise<Open> {
    const open = await readState(connection);
    const repair = await this.check?.(queriesFor(connection), open.state);
    if (repair) {
      const batch: Job["batch"] = async (tx) => [await repair(tx)];
      adopt(open, await run(open, [{ batch, input: null, repeatable: true, resolve() {}, reject() {} }]));
    }
    return open;
  }

  /** Without savepoints. False if anything failed before the commit: nothing is stored then, and no job answered. */
  async #hurry(jobs: Job[]): Promise<boolean> {
    const transactions = this.#engine.hurried;
    let connection: Connection | undefined;
    try {
      connection = await transactions.begin();
      const open = await this.#open(connection);
      for (const step of stepsOf(jobs)) adopt(open, await run(open, step));
      await saveState(open);
      await this.#commit(transactions, open, jobs);
    } catch (error) {
      this.#answerOwed();
      await transactions.rollback();
      // To wait for the lock or the database once more would only put off the answer.
      if (connection) return false;
      this.#fail(jobs, error);
    }
    return true;
  }

  async #transact(jobs: Job[]): Promise<void> {
    try {
      const open = await this.#open(await this.#engine.begin());
      for (const step of stepsOf(jobs)) await this.#step(open, step);
      await saveState(open);
      await this.#commit(this.#engine, open, jobs);
    } catch (error) {
      await this.#engine.rollback();
      this.#fail(jobs, error);
    }
  }

  /** Throws only `Undone`. A commit that was tried is never repeated: it may have happened. */
  async #commit(transactions: Transactions, open: Open, jobs: Job[]): Promise<void> {
    const commit = transactions.commit(open.state.seq > open.before.seq);
    // Only now that the database has its work, or it would stand idle while these answers are written.
    this.#answerOwed();
    try {
      await commit;
    } catch (error) {
      if (error instanceof Undone) throw error;
      await transactions.rollback();
      return this.#fail(jobs, error, commitUnknown(error));
    }
    this.#owed = { jobs: jobs.length, open };
    try {
      this.#committed(open);
    } catch (error) {
      // What is stored must be answered, whatever a listener does. As a rejection, its fault still reaches the log.
      void Promise.reject(error);
    }
  }

  #answerOwed(): void {
    for (const answer of this.#owed?.open.answers ?? []) answer();
    this.#owed = null;
  }

  #fail(jobs: Job[], error: unknown, failure = unavailable(error)): void {
    this.failed = true;
    for (const job of jobs) job.reject(failure);
    // Those who queued up meanwhile have waited for the same fault, and are not made to wait for it again.
    for (const job of this.#waiting.splice(0)) job.reject(unavailable(error));
  }

  async #step(open: Open, jobs: Job[]): Promise<void> {
    const { connection } = open;
    await connection.exec("savepoint step");
    try {
      const done = await run(open, jobs);
      await connection.exec("release step");
      adopt(open, done);
    } catch (error) {
      // After some faults, such as a full disk, the transaction is gone and takes every step with it.
      await connection.exec("rollback to step; release step").catch(() => Promise.reject(error));
      if (error instanceof Problem && error.code === "unavailable") this.failed = true;
      if (jobs.length === 1) return void open.answers.push(() => jobs[0]?.reject(error));
      for (const job of jobs) await this.#step(open, [job]);
    }
  }
}
