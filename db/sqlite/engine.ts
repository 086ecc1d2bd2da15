import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { layoutOf, rowsPerPiece } from "@/db/columns";
import { type Connection, type Engine, LOCK_TIMEOUT_MS, SHREDDED, type Transactions } from "@/db/engine";
import type { Row, TableName } from "@/db/rows";
import { WaitingIndex } from "@/db/waiting-index";
import { useFile } from "./files";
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
      const busy = error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY");
      if (!busy || performance.now() > deadline) throw error;
      await sleep(1 + Math.random() * 3);
    }
  }
}

export async function openSqlite(file: string, throwAway = false): Promise<Engine> {
  const release = useFile(file);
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
  );
  const openReader = (): Database.Database => new Database(file, { readonly: true });
  const readClient = openReader();
  // Every commit empties it, so a large one would only hold memory.
  readClient.pragma("cache_size = -4000");
  const waiting = { index: new WaitingIndex(), reader: (): Connection => reader };
  const reader = connect(readClient, waiting);
  const writer = connect(client, waiting);
  const begin = client.prepare("begin immediate");
  const commit = client.prepare("commit");
  const transactions: Transactions = {
    async begin() {
      await whenFree(() => begin.run());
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
    async *snapshot(names) {
      const source = openReader();
      try {
        source.exec("begin");
        for (const table of names) {
          let rows: Row<TableName>[] = [];
          for (const row of source.prepare<[], Row<TableName>>(layoutOf(tables, table).select).iterate()) {
            if (rows.push(row) < rowsPerPiece(table)) continue;
            yield { table, rows };
            rows = [];
          }
          yield { table, rows };
        }
      } finally {
        source.close();
      }
    },
    // The log holds the old pages until it is cut off, and the file until the log is played into it.
    scrub: async () => !client.inTransaction && client.pragma("wal_checkpoint(truncate)", { simple: true }) === 0,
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
      readClient.close();
      client.close();
      release();
    },
  };
}
