import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { activeUser, issueCredential, keepAnAdmin, linkTo } from "@/lib/records/identity/credentials";

const person = z.strictObject({ email });

/**
 * Ends the password, the bond to the provider's identity, and every session, token and link made under them. Returns
 * the link that sets a new password, unless passwords are off.
 */
export async function resetPassword(
  gate: Gate,
  actor: Actor,
  input: unknown,
): Promise<{ email: string; link?: string }> {
  requireAdmin(actor);
  const { email } = parseInput(person, input);
  return gate.store.write(async (tx) => {
    const user = await activeUser(tx.q, email);
    await keepAnAdmin(gate, tx.q, actor, user);
    const at = gate.now();
    await tx.q.saveUser({ ...user, passwordHash: null, subject: null });
    await tx.q.deleteCredentials(["session", "token", "password"], email);
    appendAudit(tx, { type: "user.password_reset", actor, at, data: { email } });
    if (!gate.passwords) return { email };
    return { email, link: linkTo(gate.publicUrl, await issueCredential(tx, "password", email, at)) };
  });
}
