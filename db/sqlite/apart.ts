import { Worker } from "node:worker_threads";
import { drizzle } from "drizzle-orm/sqlite-proxy";
import { type Connection, type SqliteFile, type Transactions, Undone } from "@/db/engine";
import { dialectFor } from "./dialect";
import type { Reply, Setup, Step } from "./thread";

/** Beyond this the numbers are given out anew, which bounds what the thread keeps prepared. */
const MAX_STATEMENTS = 500;

function mainThreadOnly(): never {
  throw new Undone("This needs the main thread's connection.");
}

/**
 * A writing connection on a thread of its own, so that the event loop reads the next requests while SQLite stores and
 * syncs the last. Statements without an answer travel with the next one that has one.
 */
export class Apart implements Transactions {
  state: "starting" | "ready" | "ended" = "starting";
  readonly #thread: Worker;
  readonly #ended: Promise<unknown>;
  readonly #connection: Connection;
  readonly #numbers = new Map<string, number>();
  readonly #listeners: ((reply: Reply) => void)[] = [];
  #queued: [text: string, values: unknown[]][] = [];
  /** Whatever the caller makes of a fault, its transaction must not be committed. */
  #faulty = false;

  constructor({ entry, report }: NonNullable<SqliteFile["thread"]>, setup: Setup) {
    this.#thread = new Worker(entry, { workerData: setup, resourceLimits: { maxYoungGenerationSizeMb: 6 } });
    this.#listeners.push((reply) => {
      if ("rows" in reply) this.state = "ready";
    });
    this.#thread.on("message", (reply: Reply) => this.#listeners.shift()?.(reply));
    this.#thread.on("error", report);
    this.#ended = new Promise((resolve) => this.#thread.once("exit", resolve)).then(() => {
      this.state = "ended";
      for (const hear of this.#listeners.splice(0)) hear({ fault: "The writing thread has ended.", done: Infinity });
    });
    const queue = (text: string, values: unknown[] = []): void => void this.#queued.push([text, values]);
    const db = drizzle(async (text, values, method) => {
      if (method === "run") queue(text, values);
      return { rows: method === "run" ? [] : await this.#ask(text, values) };
    });
    this.#connection = {
      ...dialectFor(queue),
      db: db as unknown as Connection["db"],
      exec: async (statement) => queue(statement),
      shred: mainThreadOnly,
      search: { span: 1, add: mainThreadOnly, remove: mainThreadOnly, piecesOf: mainThreadOnly, match: mainThreadOnly },
    };
  }

  async begin(): Promise<Connection> {
    this.#faulty = false;
    this.#queued = [["begin immediate", []]];
    return this.#connection;
  }

  async commit(): Promise<void> {
    await this.#ask("commit", []);
  }

  async rollback(): Promise<void> {
    this.#faulty = false;
    this.#queued = [];
    // The fault may have been a message that never left, with the numbers that it gave out.
    this.#numbers.clear();
    await this.#ask("rollback", []).catch(() => {});
    this.#faulty = true;
  }

  async close(): Promise<void> {
    this.#thread.postMessage(null);
    await this.#ended;
  }

  #ask(text: string, values: unknown[]): Promise<unknown[]> {
    if (this.#faulty || this.state === "ended") return Promise.reject(new Undone("The transaction has failed."));
    if (this.#numbers.size > MAX_STATEMENTS) this.#numbers.clear();
    this.#queued.push([text, values]);
    const steps = this.#queued.splice(0).map(([text, values]): Step => {
      const known = this.#numbers.get(text);
      if (known !== undefined) return [known, values];
      return [this.#numbers.set(text, this.#numbers.size).size - 1, values, text];
    });
    this.#thread.postMessage(steps);
    return new Promise((resolve, reject) => {
      this.#listeners.push((reply) => {
        if ("rows" in reply) return resolve(reply.rows);
        this.#faulty = true;
        reject(reply.done < steps.length - 1 ? new Undone(reply.fault) : new Error(reply.fault));
      });
    });
  }
}
