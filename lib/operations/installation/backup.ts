import { existsSync } from "node:fs";
import { requireUsed } from "@/db/copy";
import type { Engine } from "@/db/engine";
import { unavailable } from "@/db/errors";
import { readMigrations } from "@/db/migrate";
import { type Location, openUnmigrated } from "@/db/open";
import { writeBackup } from "@/db/sqlite/backup";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";

export interface Backup {
  file: string;
  entries: number;
  /** Why the audit log has no entry for this backup. The file is whole all the same. */
  warning?: string;
}

async function write(source: Engine, format: number, file: string, at: number): Promise<Backup> {
  if (existsSync(file)) throw new Problem("already_exists", `${file} exists already. Choose a new name.`);
  try {
    return { file, entries: await writeBackup(source, format, file, at) };
  } catch (error) {
    throw new Problem("unavailable", `No backup was written to ${file}: ${unavailable(error).cause}.`);
  }
}

/** Writes one consistent moment of either engine to a SQLite file, while the servers go on. */
export async function backup(gate: Gate, actor: Actor, { file }: { file: string }): Promise<Backup> {
  requireAdmin(actor);
  await requireUsed(gate.store.read);
  const written = await write(gate.store.engine, readMigrations("sqlite").length, file, gate.now());
  try {
    await gate.store.write(async (tx) =>
      appendAudit(tx, { type: "backup.created", actor, at: gate.now(), data: { entries: written.entries } }),
    );
    return written;
  } catch (error) {
    const { cause, message } = unavailable(error);
    const warning = `The backup is whole, but the database could not record it in the audit log: ${cause ?? message}. Check that its disk has room.`;
    return { ...written, warning };
  }
}

/** Backs up a database that an older version wrote, and changes nothing in it. Null if its format is the current one. */
export async function backupOlderFormat(location: Location, { file }: { file: string }): Promise<Backup | null> {
  const { engine, format, isCurrent } = await openUnmigrated(location, { create: false });
  try {
    if (isCurrent) return null;
    const warning =
      "An older Holdpoint wrote this database. It was left as it is, so its audit log does not record the backup. That version and this one can both restore the file.";
    return { ...(await write(engine, format, file, Date.now())), warning };
  } finally {
    await engine.close();
  }
}
