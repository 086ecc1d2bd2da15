import { requireAdmin } from "@/lib/model/permissions";
import { iso, isoOrNull } from "@/lib/model/time";
import type { Actor, UserView } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { userState } from "@/lib/records/identity/people";

export async function listUsers(gate: Gate, actor: Actor): Promise<UserView[]> {
  requireAdmin(actor);
  const { read } = gate.store;
  const links = new Map((await read.workingCredentials("password", gate.now())).map((link) => [link.email, link]));
  return (await read.users()).map((user) => ({
    email: user.email,
    role: user.role,
    state: userState(user),
    linkExpiresAt: isoOrNull(links.get(user.email)?.expiresAt),
    createdAt: iso(user.createdAt),
    sso: user.membership ? "groups" : user.subject ? "bound" : null,
  }));
}
