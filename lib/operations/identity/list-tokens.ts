import { requireAdmin } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor, TokenView } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { tokenId } from "@/lib/records/identity/credentials";

export async function listTokens(gate: Gate, actor: Actor): Promise<TokenView[]> {
  requireAdmin(actor);
  return (await gate.store.read.workingCredentials("token", gate.now())).map(
    ({ hash, email, createdBy, prefix, createdAt }) => ({
      id: tokenId(hash),
      email: email as string,
      createdBy,
      prefix,
      createdAt: iso(createdAt),
    }),
  );
}
