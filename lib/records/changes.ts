import type { RequestRow } from "@/db/rows";
import type { Store } from "@/db/store";

type Listener = (requests: RequestRow[]) => void;

const ENTRIES_PER_READ = 1000;

/**
 * Tells this process what was committed. Its own commits arrive at once; those of other nodes and of commands are
 * read from the audit log, where every change has an entry.
 */
export class Changes {
  /** Set when the server shuts down: nobody waits any longer. */
  released = false;
  /** The version of policy and keys as of the latest change that was published. */
  configVersion = 0;
  readonly #store: Store;
  readonly #listeners = new Set<Listener>();
  readonly #waiters = new Map<number, Set<(row?: RequestRow) => void>>();
  /** Every entry up to this one has been published. */
  #seen: number;

  constructor(store: Store, seen: number) {
    this.#store = store;
    this.#seen = seen;
    store.onCommit(({ before, state, requests }) => {
      this.configVersion = state.configVersion;
      const from = before.seq;
      if (from === state.seq) return;
      if (from === this.#seen) this.#seen = state.seq;
      // A row that was stored without a new entry has no news.
      this.#publish(requests.filter((row) => row.entry > from));
    });
  }

  /** Hears of every new entry. Rows can arrive twice or out of order; their `entry` tells. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Hears of one request, and is called without a row when the server shuts down. */
  watch(seq: number, waiter: (row?: RequestRow) => void): () => void {
    const waiters = this.#waiters.get(seq) ?? new Set();
    this.#waiters.set(seq, waiters.add(waiter));
    return () => {
      if (waiters.delete(waiter) && waiters.size === 0) this.#waiters.delete(seq);
    };
  }

  isWatched(seq: number): boolean {
    return this.#waiters.has(seq);
  }

  /** Publishes what other processes have committed, and says whether there was anything. */
  async catchUp(): Promise<boolean> {
    const { read } = this.#store;
    const seen = this.#seen;
    const { seq, configVersion } = await read.state();
    this.configVersion = Math.max(this.configVersion, configVersion);
    // The database has lost its last commits, as on a switch to a replica that lagged. New ones take their numbers.
    if (seq < seen) this.#seen = seq;
    const behind = this.#seen < seq;
    while (this.#seen < seq) {
      const last = Math.min(seq, this.#seen + ENTRIES_PER_READ);
      const changed = await read.changedRequests(this.#seen + 1, last);
      const awaited = await read.requestsBySeq(changed.filter((request) => this.#waiters.has(request)));
      this.#seen = Math.max(this.#seen, last);
      this.#publish([...awaited.values()]);
    }
    return behind;
  }

  release(): void {
    this.released = true;
    for (const waiters of this.#waiters.values()) for (const waiter of waiters) waiter();
  }

  #publish(requests: RequestRow[]): void {
    for (const row of requests) for (const waiter of this.#waiters.get(row.seq) ?? []) waiter(row);
    for (const listener of this.#listeners) {
      try {
        listener(requests);
      } catch (error) {
        // The writer is the caller, and would stop for good. As a rejection, the fault still reaches the log.
        void Promise.reject(error);
      }
    }
  }
}
