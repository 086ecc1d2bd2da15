import * as z from "zod";
import { email, parseInput, role } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { endGrantsOf } from "@/lib/records/grants/end";
import {
  activeUser,
  endCredentialsMadeBy,
  followsGroups,
  keepAnAdmin,
  termAs,
} from "@/lib/records/identity/credentials";
import { requireUserAsShown } from "@/lib/records/identity/people";

const change = z.strictObject({ email, role, shown: shownValues });

export async function changeRole(gate: Gate, actor: Actor, input: unknown): Promise<{ email: string }> {
  requireAdmin(actor);
  const { email, role, shown } = parseInput(change, input);
  return gate.store.write(async (tx) => {
    const user = await activeUser(tx.q, email);
    if (user.role === role) return { email };
    requireUserAsShown(user, shown);
    if (followsGroups(gate, user))
      throw new Problem("wrong_status", `The role of ${email} follows their groups. Change those at the provider.`);
    await keepAnAdmin(gate, tx.q, actor, user);
    await tx.q.saveUser({ ...user, role, term: termAs(role, user), membership: null });
    appendAudit(tx, { type: "user.role_changed", actor, at: gate.now(), data: { email, role, was: user.role } });
    await endCredentialsMadeBy(tx, email, { actor, at: gate.now() });
    if (role === "auditor") await endGrantsOf(tx, { person: email }, { actor, at: gate.now() });
    return { email };
  });
}
