import type { GrantRow } from "@/db/queries/grants";
import type { Queries } from "@/db/queries/queries";
import { shorten } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { iso, isoOrNull } from "@/lib/model/time";
import type { GrantState, GrantView } from "@/lib/model/types/grant";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { ID } from "@/lib/records/requests/load";
import { holdsOf } from "./cover";
import { targetOf } from "./likeness";

export async function findGrant(q: Queries, id: string): Promise<GrantRow> {
  const [found] = ID.test(id) ? await q.grantsById([id]) : [];
  if (found) return found.grant;
  throw new Problem("not_found", `There is no grant with the id ${JSON.stringify(shorten(id, 60))}.`);
}

function stateOf(grant: GrantRow, policy: Policy, now: number): GrantState {
  if (grant.ending !== null) return grant.ending;
  if (grant.used === grant.maxUses) return "used_up";
  if (grant.expiresAt <= now) return "expired";
  return grant.target === targetOf(policy, grant.action) ? "active" : "retargeted";
}

export async function grantViews(gate: Gate, grants: GrantRow[]): Promise<GrantView[]> {
  const { policy } = await gate.config.current();
  const waiting = await gate.store.read.grantedWaitingCounts(grants.map(({ id }) => id));
  const fields = await gate.store.read.grantFields(grants.map(({ seq }) => seq));
  return grants.map((grant) => ({
    id: grant.id,
    state: stateOf(grant, policy, gate.now()),
    agent: grant.agent,
    action: grant.action,
    request: grant.requestId,
    ...(JSON.parse(fields.get(grant.seq) ?? "null") ?? { fields: [], moreFields: 0 }),
    rules: holdsOf(grant).map(({ rule }) => rule),
    by: grant.person,
    createdAt: iso(grant.createdAt),
    expiresAt: iso(grant.expiresAt),
    used: grant.used,
    usesLeft: grant.maxUses === null ? null : grant.maxUses - grant.used,
    waiting: waiting.get(grant.id) ?? 0,
    endedAt: isoOrNull(grant.endedAt),
    endedBy: grant.endedBy,
    url: `${gate.publicUrl}/grants/${grant.id}`,
  }));
}

export async function grantView(gate: Gate, id: string): Promise<GrantView> {
  return (await grantViews(gate, [await findGrant(gate.store.read, id)]))[0] as GrantView;
}
