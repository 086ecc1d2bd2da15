import { sha256 } from "@/lib/model/secrets";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { personWith } from "@/lib/records/identity/credentials";

/** Ends the session on the server, so that a copy of the cookie is worth nothing. */
export async function signOut(gate: Gate, { session }: { session: string }): Promise<null> {
  return gate.store.write(async (tx) => {
    const actor = await personWith(tx.q, "session", session, gate.now());
    if (!actor) return null;
    await tx.q.deleteCredential(sha256(session));
    appendAudit(tx, { type: "user.signed_out", actor, at: gate.now(), data: { email: actor.email } });
    return null;
  });
}
