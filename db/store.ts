import { randomBytes } from "node:crypto";
import type { Engine } from "./engine";
import { type Location, type OpenOptions, openEngine } from "./open";
import { type Queries, queriesFor } from "./queries/queries";
import { type Batch, type Commit, type Tx, type WriteCheck, Writer } from "./writer";

export { type Location, openEngine };

export interface Store {
  engine: Engine;
  /** Queries outside a write. */
  read: Queries;
  /**
   * Runs the unit under the write lock, and resolves once it is on disk. Make no network call inside.
   * A unit that throws is undone; one that returns an error is committed, and then fails with it.
   */
  write<Result>(unit: (tx: Tx) => Promise<Result | Error>): Promise<Result>;
  /** Like `write`, but the inputs that wait for one batch function are handed to it together. */
  batch<Input, Result>(batch: Batch<Input, Result>, input: Input): Promise<Result>;
  /** Like `batch`, for a write that may be lost. All writes that are asked for after it see it. */
  later<Input>(batch: Batch<Input, unknown>, input: Input): void;
  onCommit(listener: (commit: Commit) => void): void;
  /** Sets the check with which every transaction begins. */
  checkBeforeWrites(check: WriteCheck): void;
  /** Whether a write has failed since the last good `probe`. */
  failing(): boolean;
  /** Fails with `unavailable` unless the database takes a write of some size. It leaves nothing behind. */
  probe(): Promise<void>;
  close(): Promise<void>;
}

/** More than a request needs: a disk that is full for those still has room for a change of one page. */
const PROBE_BYTES = 256 * 1024;

const probeOnce: Batch<null, null> = async (tx, askers) => {
  await tx.q.writeAndDelete(randomBytes(PROBE_BYTES / 2).toString("hex"));
  return askers;
};

export async function openStore(location: Location, options?: OpenOptions): Promise<Store> {
  const engine = await openEngine(location, options);
  const listeners: ((commit: Commit) => void)[] = [];
  const writer = new Writer(engine, (commit) => {
    engine.reader.waiting.index.follow(commit.before, commit.state, commit.requests);
    for (const listener of listeners) listener(commit);
  });
  return {
    engine,
    read: queriesFor(engine.reader),
    write: (unit) => writer.submit(async (tx) => [await unit(tx)], null, false),
    batch: (batch, input) => writer.submit(batch, input, true),
    later: (batch, input) => writer.submitLater(batch, input),
    onCommit: (listener) => void listeners.push(listener),
    checkBeforeWrites(check) {
      writer.check = check;
    },
    failing: () => writer.failed,
    async probe() {
      await writer.submit(probeOnce, null, false);
      writer.failed = false;
    },
    async close() {
      await writer.idle();
      await engine.close();
    },
  };
}
