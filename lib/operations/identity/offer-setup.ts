import type { Gate } from "@/lib/records/gate";
import { activeAdmins, issueCredential, linkTo } from "@/lib/records/identity/credentials";

/** While there is no admin, returns a new one-time link that creates one. Only the server's own output shows it. */
export async function offerSetup(gate: Gate): Promise<string | null> {
  if (!gate.passwords) return null;
  return gate.store.write(async (tx) => {
    if ((await activeAdmins(tx.q)).length > 0) return null;
    return linkTo(gate.publicUrl, await issueCredential(tx, "setup", null, gate.now()));
  });
}
