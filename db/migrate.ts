import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { CHAIN_START } from "@/lib/model/chain";
import { Problem } from "@/lib/model/problem";
import type { Connection, Engine } from "./engine";

export const CREATE_MIGRATIONS_TABLE = "create table if not exists migrations (version integer primary key)";

/** Each migration's statements, oldest first. The last statement of each records that it was applied. */
export function readMigrations(engine: Engine["name"]): string[] {
  // This file and the bundle that holds it are both one folder below the package's root.
  const migrationsFolder = fileURLToPath(new URL(`../db/migrations/${engine}`, import.meta.url));
  return readMigrationFiles({ migrationsFolder }).map(
    (migration, position) => `${migration.sql.join("\n")}; insert into migrations values (${position + 1})`,
  );
}

/** The number of migrations that were applied, and 0 for an empty database. It refuses a newer version's database. */
export async function readFormat(connection: Connection, latest: number): Promise<number> {
  if (!(await connection.hasTable("migrations"))) return 0;
  const [row] = await connection.db.select({ version: sql<number>`coalesce(max(version), 0)` }).from(sql`migrations`);
  const format = Number(row?.version);
  if (format <= latest) return format;
  throw new Problem(
    "unusable_database",
    `A newer Holdpoint wrote this database (format ${format}; this version reads up to ${latest}). Upgrade Holdpoint.`,
  );
}

/** Brings the database to this version's format under the write lock, so that nodes can start at the same moment. */
export async function migrate(engine: Engine): Promise<void> {
  const migrations = readMigrations(engine.name);
  try {
    const connection = await engine.begin();
    await connection.exec(CREATE_MIGRATIONS_TABLE);
    const format = await readFormat(connection, migrations.length);
    for (const migration of migrations.slice(format)) await connection.execUntimed(migration);
    if (format === 0) {
      const cookieSecret = randomBytes(32).toString("base64url");
      const blank = {
        id: 1,
        seq: 0,
        hash: CHAIN_START,
        at: 0,
        configVersion: 0,
        paused: 0,
        meters: "[]",
        cookieSecret,
      } as const;
      await connection.insert("state", [{ ...blank, publicUrl: null, backupAt: null, movedAt: null }]);
    }
    await engine.commit(false);
  } catch (error) {
    await engine.rollback();
    throw error;
  }
}
