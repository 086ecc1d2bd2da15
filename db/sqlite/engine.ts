import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { rowsPerPiece } from "@/db/columns";
import { type Connection, type Engine, LOCK_TIMEOUT_MS, SHREDDED, type Transactions } from "@/db/engine";
import { unavailable } from "@/db/errors";
import { WaitingIndex } from "@/db/waiting-index";
import { Problem } from "@/lib/model/problem";
import { DatabaseFiles, isBusy } from "./files";
import { bulkInsert } from "./insert";
import { tables } from "./schema";
import { sqliteSearch } from "./search";

function connect(client: Database.Database, waiting: Connection["waiting"]): Connection {
  const exec = async (statements: string): Promise<void> => void client.exec(statements);
  return {
    db: drizzle(client) as unknown as Connection["db"],
    tables,
    waiting,
    each: (placeholder) => sql`json_each(${sql.placeholder(placeholder)})`,
    anyOf: (column, placeholder) => sql`${column} in (select value from json_each(${sql.placeholder(placeholder)}))`,
    insert: bulkInsert(client),
    exec,
    execUntimed: exec,
    hasTable: async (name) => client.prepare("select 1 from sqlite_schema where name = ?").get(name) !== undefined,
    search: sqliteSearch(client),
    // Deleting a row makes SQLite move its neighbours, and `secure_delete` does not always wipe where they were.
    async shred(keys) {
      const empty = client.prepare(
        `update contents set request = ${SHREDDED}, salt = '', text = '' where request = ? and entry = ? and name = ?`,
      );
      for (const { request, entry, name } of keys) empty.run(request, entry, name);
    },
  };
}

/** SQLite's own wait for a lock would stop the event loop, so we wait here. */
async function whenFree(step: () => unknown): Promise<void> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  for (;;) {
    try {
      return void step();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
      await sleep(1 + Math.random() * 3);
    }
  }
}

function filesGone(file: string): Problem {
  const problem = new Problem(
    "unavailable",
    "The database's files were deleted or replaced while Holdpoint was running, so nothing is stored and nothing runs. An admin must restart it.",
  );
  problem.cause = `${file} or its write-ahead log was deleted or replaced. Put a database there, and restart Holdpoint.`;
  return problem;
}

export async function openSqlite(file: string, throwAway = false): Promise<Engine> {
  const files = new DatabaseFiles(file);
  const client = new Database(file, { timeout: 0 });
  // Each request that ends changes a page of its own in the index of equal requests, so pages are small and checkpoints
  // rare. The cache is small because SQLite walks through all of it at the end of most commits.
  await whenFree(() =>
    client.exec(`
      pragma page_size = 2048;
      pragma cache_size = -2000;
      pragma journal_mode = wal;
      pragma synchronous = ${throwAway ? "off" : "full"};
      pragma fullfsync = on;
      pragma secure_delete = on;
      pragma temp_store = memory;
      pragma wal_autocheckpoint = 32000;
      pragma journal_size_limit = 100000000;
    `),
  ).catch((error) => {
    client.close();
    files.close();
    throw error;
  });
  const openReader = (): Database.Database => new Database(file, { readonly: true });
  const readClient = openReader();
  // Every commit empties it, so a large one would only hold memory.
  readClient.pragma("cache_size = -4000");
  const waiting = { index: new WaitingIndex(), reader: (): Connection => reader };
  const reader = connect(readClient, waiting);
  const writer = connect(client, waiting);
  const begin = client.prepare("begin immediate");
  const commit = client.prepare("commit");
  const generation = (): number => client.pragma("user_version", { simple: true }) as number;
  const requireFiles = (): void => {
    if (!files.areInPlace(generation)) throw filesGone(file);
  };
  // The log holds the old pages until it is cut off, and the file until the log is played into it.
  const emptyLog = (): boolean => {
    requireFiles();
    return !client.inTransaction && client.pragma("wal_checkpoint(truncate)", { simple: true }) === 0;
  };
  // SQLite makes the log with the first read, and from then on it must stay the same file.
  await whenFree(generation);
  requireFiles();
  const transactions: Transactions = {
    async begin() {
      await whenFree(() => {
        requireFiles();
        begin.run();
      });
      return writer;
    },
    commit: async () => void commit.run(),
    async rollback() {
      try {
        if (client.inTransaction) client.exec("rollback");
      } catch {
        // The next `begin` fails for it, and leads here again.
      }
    },
  };

  return {
    name: "sqlite",
    reader,
    ...transactions,
    hurried: transactions,
    overlaps: false,
    listen() {},
    async *snapshot(selections) {
      const source = openReader();
      try {
        source.exec("begin");
        for (const selection of selections) {
          let rows: object[] = [];
          for (const row of source.prepare<[], object>(selection.select).iterate()) {
            if (rows.push(row) < rowsPerPiece(selection.table)) continue;
            yield { selection, rows };
            rows = [];
          }
          yield { selection, rows };
        }
      } finally {
        source.close();
      }
    },
    scrub: async () => emptyLog(),
    async flush() {
      requireFiles();
      if (client.inTransaction || !files.hasLog()) return;
      try {
        // While a long read keeps the log from being emptied, nothing is added to it.
        if (!emptyLog()) return;
        const next = generation() + 1;
        client.pragma(`user_version = ${next}`);
        if (emptyLog()) writeFileSync(files.generationFile, String(next), { mode: 0o600 });
      } catch (error) {
        if (!isBusy(error)) throw unavailable(error);
      }
    },
    requireFiles,
    async check() {
      // A connection that has searched checks the index against its layout of that time, and takes a change for damage.
      const source = openReader();
      try {
        const findings = source.prepare<[], string>("pragma quick_check").pluck().all();
        return findings.filter((finding) => finding !== "ok");
      } finally {
        source.close();
      }
    },
    async close() {
      if (!client.open) return;
      // The last connection to close plays the log into the file, unless it is read-only. Another file must not get it.
      const order = files.areInPlace(generation) ? [readClient, client] : [client, readClient];
      for (const connection of order) connection.close();
      files.close();
    },
  };
}
