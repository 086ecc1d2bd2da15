import * as z from "zod";
import { email, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { sha256 } from "@/lib/model/secrets";
import { shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { activeUser, issueCredential, tokenId } from "@/lib/records/identity/credentials";
import { requireUserAsShown } from "@/lib/records/identity/people";

const person = z.strictObject({ email, shown: shownValues });

/** A token acts as its person on the API. Each audit entry made with it names its id, and this one names its maker. */
export async function addToken(gate: Gate, actor: Actor, input: unknown): Promise<{ id: string; token: string }> {
  requireAdmin(actor);
  const { email, shown } = parseInput(person, input);
  return gate.store.write(async (tx) => {
    requireUserAsShown(await activeUser(tx.q, email), shown);
    const at = gate.now();
    const token = await issueCredential(tx, "token", email, at, { maker: actor });
    const id = tokenId(sha256(token));
    appendAudit(tx, { type: "token.added", actor, at, data: { email, token: id } });
    return { id, token };
  });
}
