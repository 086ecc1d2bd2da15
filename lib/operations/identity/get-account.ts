import { requirePerson } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { activeUser } from "@/lib/records/identity/credentials";

/** What the person's own page shows beyond their address and role. */
export async function getAccount(gate: Gate, actor: Actor): Promise<{ hasPassword: boolean }> {
  requirePerson(actor);
  const { passwordHash } = await activeUser(gate.store.read, actor.email);
  return { hasPassword: gate.passwords && passwordHash !== null };
}
