import { requireUsed } from "@/db/copy";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { findLostEnd } from "@/lib/records/log-end";
import { recoverFromCopy } from "@/lib/records/restore";

/** Treats the database as a restored backup. It is for a copy that cannot tell so itself, such as a dump or a snapshot. */
export async function markRestored(gate: Gate, actor: Actor): Promise<{ entries: number }> {
  requireAdmin(actor);
  await requireUsed(gate.store.read);
  const lost = await findLostEnd(gate.store.read, gate.dataFolder);
  return gate.store.write(async (tx) => {
    await recoverFromCopy(tx, gate.now(), lost);
    return { entries: tx.state.seq };
  });
}
