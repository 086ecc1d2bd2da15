import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { layoutOf, rowsPerPiece } from "@/db/columns";
import {
  type Connection,
  type Engine,
  LOCK_TIMEOUT_MS,
  SHREDDED,
  type SqliteFile,
  type Transactions,
} from "@/db/engine";
import type { Row, TableName } from "@/db/rows";
import { Apart } from "./apart";
import { dialectFor } from "./dialect";
import { useFile } from "./files";
import { writerPragmas } from "./pragmas";
import { tables } from "./schema";
import { sqliteSearch } from "./search";

/** How long a thread that has ended stays so. Meanwhile the main thread does all writing. */
const RESTART_MS = 10_000;

function connect(client: Database.Database): Connection {
  const statements = new Map<string, Database.Statement>();
  return {
    ...dialectFor((text, values) => {
      if (!statements.has(text)) statements.set(text, client.prepare(text));
      statements.get(text)?.run(...values);
    }),
    db: drizzle(client) as unknown as Connection["db"],
    exec: async (statements) => void client.exec(statements),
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

export async function openSqlite({ file, throwAway = false, thread }: SqliteFile): Promise<Engine> {
  const release = useFile(file);
  const client = new Database(file, { timeout: 0 });
  const pragmas = writerPragmas(throwAway);
  await whenFree(() => client.exec(pragmas));
  const openReader = (): Database.Database => new Database(file, { readonly: true });
  const readClient = openReader();
  const writer = connect(client);
  const begin = client.prepare("begin immediate");
  const commit = client.prepare("commit");
  const here: Transactions = {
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
  let apart: Apart | undefined;
  let startedAt = -Infinity;

  return {
    name: "sqlite",
    reader: connect(readClient),
    ...here,
    hurried(large) {
      if (!large || !thread) return here;
      if ((apart?.state ?? "ended") === "ended" && performance.now() - startedAt > RESTART_MS) {
        apart = new Apart(thread, { file, pragmas });
        startedAt = performance.now();
      }
      return apart?.state === "ready" ? apart : here;
    },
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
      await apart?.close();
      readClient.close();
      client.close();
      release();
    },
  };
}
