import { Problem } from "@/lib/model/problem";
import { type Connection, type Engine, type Transactions, Undone } from "./engine";
import { guarded, unavailable } from "./errors";
import { type Queries, queriesFor } from "./queries/queries";
import type { RequestRow, StateRow } from "./rows";
import { Staged } from "./staged";

/** One unit's view of the transaction. If the unit throws, all that it did is undone. */
export interface Tx {
  q: Queries;
  /** Changes to it are stored with the commit. */
  state: StateRow;
  staged: Staged;
}

/**
 * Does one kind of work for many inputs, and gives one result for each. An error as a result fails that input
 * alone and undoes nothing; if it throws, the inputs are tried again singly, so it must not change them.
 */
export type Batch<Input, Result> = (tx: Tx, inputs: Input[]) => Promise<(Result | Error)[]>;

export interface Commit {
  /** The chain's length before the transaction. */
  from: number;
  state: StateRow;
  requests: RequestRow[];
}

interface Job {
  batch: Batch<never, unknown>;
  input: unknown;
  /** Its function may be run more than once. */
  repeatable: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Open extends Commit {
  connection: Connection;
  before: StateRow;
  /** Run after the commit, never before. */
  answers: (() => void)[];
}

interface Done {
  tx: Tx;
  jobs: Job[];
  results: unknown[];
}

/** Bounds how long one transaction holds the lock. */
const MAX_JOBS = 512;
/** Fewer jobs are stored sooner than they are handed over. */
const MIN_HURRIED = Number(process.env.MINH ?? 8);

/** Jobs of one batch function share a step. They all wait at the same time, so any order among them is valid. */
function stepsOf(jobs: Job[]): Job[][] {
  const steps = new Map<unknown, Job[]>();
  for (const job of jobs) {
    const step = steps.get(job.batch);
    if (step) step.push(job);
    else steps.set(job.batch, [job]);
  }
  return [...steps.values()];
}

async function begin(transactions: Transactions): Promise<Open> {
  const connection = await transactions.begin();
  const before = await queriesFor(connection).state();
  if (before.movedAt !== null) throw new Problem("unavailable", "This installation has moved to another database.");
  return { connection, before, from: before.seq, state: before, requests: [], answers: [] };
}

async function run({ connection, state }: Open, jobs: Job[]): Promise<Done> {
  const tx: Tx = { q: queriesFor(connection), state: { ...state }, staged: new Staged() };
  const results = await (jobs[0] as Job).batch(tx, jobs.map((job) => job.input) as never[]);
  await guarded(() => tx.staged.store(connection));
  return { tx, jobs, results };
}

/** Makes a step that has succeeded part of the transaction. */
function adopt(open: Open, { tx, jobs, results }: Done): void {
  open.state = tx.state;
  for (const row of tx.staged.requests.values()) open.requests.push(row);
  open.answers.push(() => {
    for (const [position, job] of jobs.entries()) {
      const result = results[position];
      if (result instanceof Error) job.reject(result);
      else job.resolve(result);
    }
  });
}

async function saveState({ connection, before, state }: Open): Promise<void> {
  const changed = (Object.keys(before) as (keyof StateRow)[]).some((key) => state[key] !== before[key]);
  if (changed) await queriesFor(connection).saveState(state);
}

/** The one way to write: whatever waits is committed together, with one sync of the disk. */
export class Writer {
  /** Set when the database fails a write. A later commit does not clear it: one that stores little proves nothing. */
  failed = false;
  readonly #engine: Engine;
  readonly #committed: (commit: Commit) => void;
  readonly #waiting: Job[] = [];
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
      this.#waiting.push({ batch, input, repeatable, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0 || this.#owed) {
      // Lets the event loop turn for as long as it brings more requests, so that they share the commit.
      let waited: number;
      do {
        waited = this.#waiting.length;
        await new Promise(setImmediate);
      } while (this.#waiting.length > waited && this.#waiting.length < MAX_JOBS);

      // Under load the callers go in two halves: the database stores one while the event loop serves the other.
      const half = Math.ceil((this.#waiting.length + (this.#owed?.jobs ?? 0)) / 2);
      const group = this.#waiting.slice(0, Math.min(half, MAX_JOBS));
      const transactions =
        group.length >= MIN_HURRIED && group.every((job) => job.repeatable) ? this.#engine.hurried() : undefined;
      const jobs = this.#waiting.splice(0, transactions ? group.length : MAX_JOBS);
      if (transactions && (await this.#hurry(transactions, jobs))) continue;
      this.#answerOwed();
      if (jobs.length > 0) await this.#transact(jobs);
    }
    this.#draining = null;
  }

  /** Without savepoints. False if anything failed before the commit: nothing is stored then, and no job answered. */
  async #hurry(transactions: Transactions, jobs: Job[]): Promise<boolean> {
    let committing = false;
    try {
      const open = await begin(transactions);
      for (const step of stepsOf(jobs)) adopt(open, await run(open, step));
      await saveState(open);
      committing = true;
      const commit = transactions.commit(open.state.seq > open.from);
      // Only now that the database has its work, or it would stand idle while these answers are written.
      this.#answerOwed();
      await commit;
      this.#committed(open);
      this.#owed = { jobs: jobs.length, open };
    } catch (error) {
      await transactions.rollback();
      if (!committing || error instanceof Undone) return false;
      this.#fail(jobs, error);
    }
    return true;
  }

  #answerOwed(): void {
    for (const answer of this.#owed?.open.answers ?? []) answer();
    this.#owed = null;
  }

  async #transact(jobs: Job[]): Promise<void> {
    let open: Open;
    try {
      open = await begin(this.#engine);
      for (const step of stepsOf(jobs)) await this.#step(open, step);
      await saveState(open);
      await this.#engine.commit(open.state.seq > open.from);
    } catch (error) {
      await this.#engine.rollback();
      return this.#fail(jobs, error);
    }
    this.#committed(open);
    for (const answer of open.answers) answer();
  }

  #fail(jobs: Job[], error: unknown): void {
    this.failed = true;
    const failure = unavailable(error);
    // Those who queued up meanwhile have waited for the same fault, and are not made to wait for it again.
    for (const job of [...jobs, ...this.#waiting.splice(0)]) job.reject(failure);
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
