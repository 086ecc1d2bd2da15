import { Problem } from "@/lib/model/problem";
import type { Connection } from "./engine";
import { guarded } from "./errors";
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
  before: StateRow;
  state: StateRow;
  requests: RequestRow[];
}

export interface Job {
  batch: Batch<never, unknown>;
  input: unknown;
  /** Its function may be run more than once. */
  repeatable: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export interface Open extends Commit {
  connection: Connection;
  /** Run after the commit, never before. */
  answers: (() => void)[];
}

export interface Done {
  tx: Tx;
  jobs: Job[];
  results: unknown[];
}

/** Jobs of one batch function share a step. They all wait at the same time, so any order among them is valid. */
export function stepsOf(jobs: Job[]): Job[][] {
  const steps = new Map<unknown, Job[]>();
  for (const job of jobs) {
    const step = steps.get(job.batch);
    if (step) step.push(job);
    else steps.set(job.batch, [job]);
  }
  return [...steps.values()];
}

export async function readState(connection: Connection): Promise<Open> {
  const before = await queriesFor(connection).state();
  if (before.movedAt !== null) throw new Problem("unavailable", "This installation has moved to another database.");
  return { connection, before, state: before, requests: [], answers: [] };
}

export async function run({ connection, state }: Open, jobs: Job[]): Promise<Done> {
  const tx: Tx = { q: queriesFor(connection), state: { ...state }, staged: new Staged() };
  const results = await (jobs[0] as Job).batch(tx, jobs.map((job) => job.input) as never[]);
  await guarded(() => tx.staged.store(connection));
  return { tx, jobs, results };
}

/** Makes a step that has succeeded part of the transaction. */
export function adopt(open: Open, { tx, jobs, results }: Done): void {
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

export async function saveState({ connection, before, state }: Open): Promise<void> {
  const changed = (Object.keys(before) as (keyof StateRow)[]).some((key) => state[key] !== before[key]);
  if (changed) await queriesFor(connection).saveState(state);
}
