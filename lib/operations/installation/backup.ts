import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { copyDatabase, requireUsed } from "@/db/copy";
import { makeStandalone } from "@/db/sqlite/files";
import { openEngine } from "@/db/store";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";

/** Writes one consistent moment of either engine to a SQLite file, while the servers go on. */
export async function backup(
  gate: Gate,
  actor: Actor,
  { file }: { file: string },
): Promise<{ file: string; entries: number }> {
  requireAdmin(actor);
  if (existsSync(file)) throw new Problem("already_exists", `${file} exists already. Choose a new name.`);
  await requireUsed(gate.store.read);
  // Under another name until it is whole: half a backup would open as an empty installation.
  const partial = `${file}.${gate.node}.partial`;
  const backupAt = gate.now();
  try {
    const target = await openEngine({ file: partial });
    const entries = await copyDatabase(gate.store.engine, target, (state) => ({ ...state, backupAt })).finally(
      target.close,
    );
    makeStandalone(partial);
    renameSync(partial, file);
    const folder = openSync(dirname(file), "r");
    fsyncSync(folder);
    closeSync(folder);
    await gate.store.write(async (tx) =>
      appendAudit(tx, { type: "backup.created", actor, at: gate.now(), data: { entries } }),
    );
    return { file, entries };
  } finally {
    for (const suffix of ["", "-wal", "-shm"]) rmSync(partial + suffix, { force: true });
  }
}
