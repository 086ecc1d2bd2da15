import * as z from "zod";
import { parseInput, password } from "@/lib/model/input";
import { hashPassword, passwordMatches } from "@/lib/model/passwords";
import { requirePerson } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { activeUser, requirePasswords } from "@/lib/records/identity/credentials";
import { countTry } from "@/lib/records/identity/tries";

const form = z.strictObject({ current: z.string().max(1024), password, session: z.string() });

/**
 * Sets the person's own password, and ends their password links and every session but `session`. Wrong guesses at the
 * current password are throttled as they are at sign-in.
 */
export async function changePassword(gate: Gate, actor: Actor, input: unknown): Promise<null> {
  requirePerson(actor);
  requirePasswords(gate);
  const { email } = actor;
  const { current, password, session } = parseInput(form, input);
  const stored = (await activeUser(gate.store.read, email)).passwordHash;
  if (stored === null) throw new Problem("wrong_status", "This account has no password to change.");
  await gate.store.write((tx) => countTry(tx, email, session, gate.now()));
  if (!(await passwordMatches(current, stored)))
    throw new Problem("invalid_input", "The current password is wrong. Nothing was changed.");
  const passwordHash = await hashPassword(password);
  return gate.store.write(async (tx) => {
    const user = await activeUser(tx.q, email);
    if (user.passwordHash !== stored)
      throw new Problem("wrong_status", "The password was changed elsewhere a moment ago. This change was not made.");
    await tx.q.saveUser({ ...user, passwordHash });
    await tx.q.deleteOtherSessions(email, sha256(session));
    await tx.q.deleteCredentials(["password"], email);
    await tx.q.deleteSignIns(sha256(email));
    appendAudit(tx, { type: "user.password_set", actor, at: gate.now(), data: { email, role: user.role } });
    return null;
  });
}
