import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { endGrantsOf } from "@/lib/records/grants/end";
import { activeUser, endCredentialsMadeBy, keepAnAdmin } from "@/lib/records/identity/credentials";
import { requireUserAsShown } from "@/lib/records/identity/people";

const person = z.strictObject({ email, shown: shownValues });

/** Ends the person's password, sessions, tokens and links, also those that they made for others. Their approvals no longer let anything start, even if they are added again. */
export async function revokeUser(gate: Gate, actor: Actor, input: unknown): Promise<{ email: string }> {
  requireAdmin(actor);
  const { email, shown } = parseInput(person, input);
  return gate.store.write(async (tx) => {
    const known = await tx.q.user(email);
    // Someone who has left their groups would otherwise come back with them.
    const user = known?.membership === "left" ? known : await activeUser(tx.q, email);
    requireUserAsShown(user, shown);
    await keepAnAdmin(gate, tx.q, actor, user);
    const at = gate.now();
    await tx.q.saveUser({ ...user, passwordHash: null, revokedAt: at, membership: null });
    await tx.q.deleteCredentials(["session", "token", "password"], email);
    appendAudit(tx, { type: "user.revoked", actor, at, data: { email } });
    await endCredentialsMadeBy(tx, email, { actor, at });
    await endGrantsOf(tx, { person: email }, { actor, at });
    return { email };
  });
}
