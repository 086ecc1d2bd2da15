import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { tokenId } from "@/lib/records/identity/credentials";

/** `id` is a token's id, the token itself, or an e-mail address for all of that person's tokens. */
export async function revokeToken(gate: Gate, actor: Actor, input: unknown): Promise<{ id: string }> {
  requireAdmin(actor);
  const { id } = parseInput(z.strictObject({ id: z.string().trim() }), input);
  return gate.store.write(async (tx) => {
    const named = (await tx.q.workingCredentials("token", gate.now())).filter(
      ({ hash, email }) => tokenId(hash) === id || hash === sha256(id) || email === id.toLowerCase(),
    );
    if (named.length === 0) throw new Problem("not_found", "There is no such token.");
    for (const { hash, email } of named) {
      await tx.q.deleteCredential(hash);
      appendAudit(tx, { type: "token.revoked", actor, at: gate.now(), data: { email, token: tokenId(hash) } });
    }
    return { id: named.map(({ hash }) => tokenId(hash)).join(", ") };
  });
}
