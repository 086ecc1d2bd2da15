import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { passwordMatches } from "@/lib/model/passwords";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { issueCredential, requirePasswords } from "@/lib/records/identity/credentials";
import { countTry } from "@/lib/records/identity/tries";

const form = z.strictObject({ email, password: z.string().max(1024), source: z.string().default("") });

/** Answers alike for a wrong password and an unknown address. `source` is where the try came from. */
export async function signIn(gate: Gate, input: unknown): Promise<{ session: string }> {
  requirePasswords(gate);
  const { email, password, source } = parseInput(form, input);
  // Before the password is checked, so that guesses in parallel gain nothing.
  await gate.store.write((tx) => countTry(tx, email, source, gate.now()));
  const stored = (await gate.store.read.user(email))?.passwordHash;
  const matches = await passwordMatches(password, stored);
  return gate.store.write<{ session: string }>(async (tx) => {
    const at = gate.now();
    const user = await tx.q.user(email);
    // The password may have been reset while it was being checked.
    if (!matches || !user || user.passwordHash !== stored) {
      if (user) appendAudit(tx, { type: "user.sign_in_failed", actor: SYSTEM, at, data: { email } });
      return new Problem("unauthenticated", "The e-mail address or the password is wrong.");
    }
    await tx.q.deleteSignIns(sha256(email));
    appendAudit(tx, { type: "user.signed_in", actor: { kind: "user", email, role: user.role }, at, data: { email } });
    return { session: await issueCredential(tx, "session", email, at) };
  });
}
