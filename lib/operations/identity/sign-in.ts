import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { passwordMatches } from "@/lib/model/passwords";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import { DAY, MINUTE, SECOND } from "@/lib/model/time";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { issueCredential, requirePasswords } from "@/lib/records/identity/credentials";

const form = z.strictObject({ email, password: z.string().max(1024) });

const FREE_TRIES = 5;

function pauseAfter(tries: number): number {
  return tries < FREE_TRIES ? 0 : Math.min(30 * SECOND * 2 ** (tries - FREE_TRIES), 15 * MINUTE);
}

/** A try is counted before the password is checked, so that guesses in parallel gain nothing. */
async function countTry(gate: Gate, email: string): Promise<void> {
  const emailHash = sha256(email);
  await gate.store.write(async (tx) => {
    const at = gate.now();
    const { count, lastAt } = (await tx.q.signIns(emailHash)) ?? { count: 0, lastAt: at };
    const retryAfterSeconds = Math.ceil((lastAt + pauseAfter(count) - at) / SECOND);
    if (count >= FREE_TRIES && retryAfterSeconds > 0) {
      const when =
        retryAfterSeconds > 90 ? `${Math.ceil(retryAfterSeconds / 60)} minutes` : `${retryAfterSeconds} seconds`;
      throw new Problem("throttled", `Too many attempts. Try again in ${when}.`, { retryAfterSeconds });
    }
    await tx.q.saveSignIns({ emailHash, count: at - lastAt > DAY ? 1 : count + 1, lastAt: at });
    await tx.q.deleteSignInsBefore(at - DAY);
  });
}

/** Answers alike for a wrong password and an unknown address. */
export async function signIn(gate: Gate, input: unknown): Promise<{ session: string }> {
  requirePasswords(gate);
  const { email, password } = parseInput(form, input);
  await countTry(gate, email);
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
