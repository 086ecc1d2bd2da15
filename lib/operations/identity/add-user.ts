import * as z from "zod";
import { email, parseInput, password, role } from "@/lib/model/input";
import { hashPassword } from "@/lib/model/passwords";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { issueCredential, linkTo, requirePasswords, termAs } from "@/lib/records/identity/credentials";

const person = z.strictObject({ email, role, password: password.optional() });

/** Without a password, returns the one-time link that sets one, unless passwords are off. A revoked person can be added again. */
export async function addUser(gate: Gate, actor: Actor, input: unknown): Promise<{ email: string; link?: string }> {
  requireAdmin(actor);
  const { email, role, password } = parseInput(person, input);
  if (password !== undefined) requirePasswords(gate);
  const passwordHash = password === undefined ? null : await hashPassword(password);
  return gate.store.write(async (tx) => {
    const known = await tx.q.user(email);
    if (known?.revokedAt === null) throw new Problem("already_exists", `${email} has an account already.`);
    const at = gate.now();
    await tx.q.saveUser({
      email,
      role,
      term: termAs(role, known),
      passwordHash,
      createdAt: at,
      revokedAt: null,
      subject: null,
      membership: null,
    });
    if (role === "admin") await tx.q.deleteCredentials(["setup"]);
    appendAudit(tx, { type: "user.added", actor, at, data: { email, role } });
    return passwordHash || !gate.passwords
      ? { email }
      : { email, link: linkTo(gate.publicUrl, await issueCredential(tx, "password", email, at, { maker: actor })) };
  });
}
