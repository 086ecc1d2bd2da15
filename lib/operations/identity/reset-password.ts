import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import {
  activeUser,
  endCredentialsMadeBy,
  isLastAdmin,
  issueCredential,
  keepAnAdmin,
  linkTo,
} from "@/lib/records/identity/credentials";
import { requireUserAsShown } from "@/lib/records/identity/people";

const person = z.strictObject({ email, shown: shownValues });

/**
 * Ends the password, the bond to the provider's identity, and every session, token and link made under them. Returns
 * the link that sets a new password, unless passwords are off. The only admin keeps their password and sessions until
 * the link is used, so that losing it locks nobody out.
 */
export async function resetPassword(
  gate: Gate,
  actor: Actor,
  input: unknown,
): Promise<{ email: string; link?: string }> {
  requireAdmin(actor);
  const { email, shown } = parseInput(person, input);
  return gate.store.write(async (tx) => {
    const user = await activeUser(tx.q, email);
    requireUserAsShown(user, shown);
    const at = gate.now();
    const keepsAccess = gate.passwords && actor.kind === "user" && (await isLastAdmin(gate, tx.q, user));
    if (!keepsAccess) {
      await keepAnAdmin(gate, tx.q, actor, user);
      await tx.q.saveUser({ ...user, passwordHash: null, subject: null });
      await tx.q.deleteCredentials(["session"], email);
    }
    await tx.q.deleteCredentials(["token", "password"], email);
    appendAudit(tx, { type: "user.password_reset", actor, at, data: { email } });
    await endCredentialsMadeBy(tx, email, { actor, at });
    if (!gate.passwords) return { email };
    return { email, link: linkTo(gate.publicUrl, await issueCredential(tx, "password", email, at, { maker: actor })) };
  });
}
