import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { type Engine, SHREDDED } from "@/db/engine";
import { CREATE_MIGRATIONS_TABLE, readMigrations } from "@/db/migrate";

/** The migrations fill the first. Without its cursor, a restored copy builds the engine's own search index anew. */
const NOT_COPIED = ["migrations", "search_cursor"];

/** The tables and columns are read from the target, because this version's code describes only the newest format. */
async function copyRows(source: Engine, target: Database.Database): Promise<void> {
  const list = (query: string, ...values: string[]): string[] =>
    target
      .prepare<string[], string>(query)
      .pluck()
      .all(...values);
  const selections = list("select name from pragma_table_list where type = 'table' and name not like 'sqlite%'")
    .filter((table) => !NOT_COPIED.includes(table))
    .map((table) => {
      const columns = list("select name from pragma_table_info(?)", table);
      const names = columns.map((column) => `"${column}"`);
      const stored = table === "contents" ? `where request <> ${SHREDDED}` : "";
      return {
        table,
        select: `select ${names} from "${table}" ${stored}`,
        insert: target.prepare(`insert into "${table}" (${names}) values (${columns.map((column) => `@${column}`)})`),
      };
    });
  for await (const { selection, rows } of source.snapshot(selections))
    for (const row of rows) selection.insert.run(row);
}

/**
 * Writes one consistent moment of either engine to a SQLite file, in the source's format, so that the version which
 * wrote the source can restore it. The file needs nothing beside it. Returns the number of audit entries.
 */
export async function writeBackup(source: Engine, format: number, file: string, backupAt: number): Promise<number> {
  // Under another name until it is whole: half a backup would open as an empty installation.
  const partial = `${file}.${randomUUID()}.partial`;
  closeSync(openSync(partial, "wx", 0o600));
  const target = new Database(partial);
  try {
    target.exec("pragma page_size = 2048; pragma fullfsync = on; begin");
    for (const statements of [CREATE_MIGRATIONS_TABLE, ...readMigrations("sqlite").slice(0, format)])
      target.exec(statements);
    await copyRows(source, target);
    const entries = target.prepare("update state set backup_at = ? returning seq").pluck().get(backupAt) as number;
    target.exec("commit").close();
    renameSync(partial, file);
    const folder = openSync(dirname(file), "r");
    fsyncSync(folder);
    closeSync(folder);
    return entries;
  } finally {
    target.close();
    for (const suffix of ["", "-journal"]) rmSync(partial + suffix, { force: true });
  }
}
