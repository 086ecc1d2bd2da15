import { copyDatabase, reopen, requireEmpty, requireUsed } from "@/db/copy";
import { queriesFor } from "@/db/queries/queries";
import { openEngine } from "@/db/store";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";

/**
 * Moves the installation into an empty PostgreSQL database. The source is shut first, so that at no moment can both
 * run something; if the copy fails before its commit, the source is opened again.
 */
export async function migrateTo(gate: Gate, actor: Actor, { url }: { url: string }): Promise<{ entries: number }> {
  requireAdmin(actor);
  await requireUsed(gate.store.read);
  const target = await openEngine({ url });
  try {
    await requireEmpty(queriesFor(target.reader));
    await gate.store.write(async (tx) => {
      const running = await tx.q.requests({ statuses: ["executing"] }, "oldest", Number.MAX_SAFE_INTEGER);
      const live = running.filter((row) => row.connector !== null && (row.deadlineAt ?? 0) > gate.now());
      if (live.length > 0)
        throw new Problem("wrong_status", `Calls are in flight (${live.length}). Stop the server, then try again.`);
      tx.state.movedAt = gate.now();
      appendAudit(tx, { type: "database.move_started", actor, at: gate.now(), data: {} });
      touchConfig(tx);
    });
    let copied = false;
    try {
      const entries = await copyDatabase(gate.store.engine, target, (state) => {
        copied = true;
        return { ...state, movedAt: null };
      });
      return { entries };
    } catch (error) {
      // A commit without an answer may have happened, so then the source stays shut.
      if (!copied) await reopen(gate.store.engine);
      throw error;
    }
  } finally {
    await target.close();
  }
}
