import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { CHAIN_START } from "@/lib/model/chain";
import { Problem } from "@/lib/model/problem";
import type { Connection, Engine } from "./engine";

async function formatOf({ db }: Connection): Promise<number> {
  const [row] = await db.select({ version: sql<number>`coalesce(max(version), 0)` }).from(sql`migrations`);
  return Number(row?.version);
}

/**
 * Brings the database to this version's format under the write lock, so that nodes can start at the same moment.
 * The format's version is the number of migrations applied.
 */
export async function migrate(engine: Engine): Promise<void> {
  // This file and the bundle that holds it are both one folder below the package's root.
  const migrationsFolder = fileURLToPath(new URL(`../db/migrations/${engine.name}`, import.meta.url));
  const migrations = readMigrationFiles({ migrationsFolder });
  try {
    const connection = await engine.begin();
    await connection.exec("create table if not exists migrations (version integer primary key)");
    const format = await formatOf(connection);
    if (format > migrations.length) {
      throw new Problem(
        "unusable_database",
        `A newer Holdpoint wrote this database (format ${format}; this version reads up to ${migrations.length}). Upgrade Holdpoint.`,
      );
    }
    for (const [position, migration] of migrations.entries()) {
      if (position < format) continue;
      await connection.execUntimed(`${migration.sql.join("\n")}; insert into migrations values (${position + 1})`);
    }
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
