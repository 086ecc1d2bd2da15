import type { GrantRow } from "@/db/queries/grants";
import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { actorName } from "@/lib/model/permissions";
import type { GrantEnding } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import { transition } from "@/lib/records/requests/transition";

interface Act {
  actor: Actor;
  at: number;
}

/** Bounds how long one unit holds the lock. Any that are left are stopped by the check before they start. */
export const RECALLS_PER_UNIT = 200;

/** Gives a request that a grant let through back to a person. `lapse` completes "The grant that let it through". */
export function sendBack(tx: Tx, row: RequestRow, lapse: string, { actor, at }: Act): void {
  transition(tx, row, {
    status: "pending_approval",
    code: row.rule === "default" ? "default" : "rule",
    actor,
    at,
    data: { rule: row.rule, lapsedGrant: row.grantId },
    contents: { detail: sealText(`The grant that let it through ${lapse}.`) },
  });
}

/** Sends back some of what these grants let through and what has not started. Returns how many. */
export async function recall(tx: Tx, ids: string[], act: Act): Promise<number> {
  const stored = await tx.q.grantedWaiting(ids, RECALLS_PER_UNIT);
  // The unit may have moved some of them itself, which its queries do not see.
  const rows = stored
    .map((row) => tx.staged.requests.get(row.seq) ?? row)
    .filter((row) => row.status === "approved" && !row.approved);
  for (const row of rows) sendBack(tx, row, "has been ended", act);
  return stored.length;
}

/** From this commit on, nothing starts on these grants, on any node. */
export async function endGrants(tx: Tx, grants: GrantRow[], ending: GrantEnding, act: Act): Promise<void> {
  if (grants.length === 0) return;
  const { actor, at } = act;
  const sources = await tx.q.requestsBySeq(grants.map(({ request }) => request));
  for (const grant of grants) {
    await tx.q.saveGrant({ ...grant, openUntil: null, ending, endedAt: at, endedBy: actorName(actor) });
    const data = { grant: grant.id, agent: grant.agent, action: grant.action, used: grant.used, ending };
    const type = ending === "revoked" ? "grant.revoked" : "grant.ended";
    appendAudit(tx, { type, actor, at, request: sources.get(grant.request), data });
  }
  touchConfig(tx);
  await recall(
    tx,
    grants.map(({ id }) => id),
    act,
  );
}

/** Ends the grants of an agent that is revoked, or those of a person who may no longer decide. */
export async function endGrantsOf(tx: Tx, owner: { agent: string } | { person: string }, act: Act): Promise<void> {
  await endGrants(tx, await tx.q.unendedGrants(owner, act.at), "agent" in owner ? "agent_revoked" : "maker_left", act);
}

/** Removes the hashes that grants keep of these requests' contents, and ends those that have not ended or expired. */
export async function eraseGrantsFrom(tx: Tx, requestSeqs: number[], act: Act): Promise<void> {
  const running: GrantRow[] = [];
  for (const grant of await tx.q.grantsFrom(requestSeqs)) {
    const emptied = { ...grant, key: null, fingerprint: null, openUntil: null };
    if (grant.ending === null && grant.expiresAt > act.at) running.push(emptied);
    else await tx.q.saveGrant(emptied);
  }
  await endGrants(tx, running, "erased", act);
}
