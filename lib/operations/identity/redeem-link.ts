import * as z from "zod";
import { email, parseInput, password } from "@/lib/model/input";
import { hashPassword } from "@/lib/model/passwords";
import { sha256 } from "@/lib/model/secrets";
import type { UserActor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { linkedUser, requirePasswords, termAs } from "@/lib/records/identity/credentials";

const form = z.strictObject({ token: z.string(), email: z.string().optional(), password });

/** Sets a person's password or, with a setup link, creates the first admin. */
export async function redeemLink(gate: Gate, input: unknown): Promise<{ email: string }> {
  requirePasswords(gate);
  const { token, password, ...given } = parseInput(form, input);
  // Checked before the costly hash, and again under the lock, where one of two users of a link wins.
  await linkedUser(gate.store.read, token, gate.now());
  const passwordHash = await hashPassword(password);
  return gate.store.write(async (tx) => {
    const at = gate.now();
    const invited = await linkedUser(tx.q, token, at);
    const user =
      invited ??
      ({
        ...parseInput(z.object({ email }), given),
        role: "admin",
        createdAt: at,
        revokedAt: null,
        subject: null,
        membership: null,
      } as const);
    await tx.q.saveUser({ ...user, passwordHash, term: termAs(user.role, await tx.q.user(user.email)) });
    await tx.q.deleteCredentials(["password", "session"], user.email);
    if (!invited) await tx.q.deleteCredentials(["setup"]);
    await tx.q.deleteSignIns(sha256(user.email));
    const actor: UserActor = { kind: "user", email: user.email, role: user.role };
    appendAudit(tx, {
      type: invited ? "user.password_set" : "user.added",
      actor,
      at,
      data: { email: user.email, role: user.role },
    });
    return { email: user.email };
  });
}
