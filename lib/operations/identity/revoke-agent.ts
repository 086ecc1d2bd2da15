import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { shownValues } from "@/lib/model/shown";
import { isWaiting, STATUSES } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { endGrantsOf } from "@/lib/records/grants/end";
import { activeAgent, requireKeyAsShown } from "@/lib/records/identity/agents";
import { transition } from "@/lib/records/requests/transition";

const named = z.strictObject({ name: agentName, shown: shownValues });

/** Ends the agent's key, and cancels every request of its that has not started. */
export async function revokeAgent(gate: Gate, actor: Actor, input: unknown): Promise<{ name: string; ended: number }> {
  requireAdmin(actor);
  const wanted = parseInput(named, input);
  return gate.store.write(async (tx) => {
    const agent = await activeAgent(tx.q, wanted.name);
    const { name } = agent;
    await requireKeyAsShown(tx.q, name, wanted.shown);
    const at = gate.now();
    await tx.q.saveAgent({ ...agent, revokedAt: at });
    await tx.q.deleteAgentKeys(name);
    appendAudit(tx, { type: "agent.revoked", actor, at, data: { agent: name } });
    const waiting = await tx.q.requests(
      { agent: name, statuses: STATUSES.filter(isWaiting) },
      "oldest",
      Number.MAX_SAFE_INTEGER,
    );
    for (const row of waiting) transition(tx, row, { status: "cancelled", code: "revoked", actor, at });
    await endGrantsOf(tx, { agent: name }, { actor, at });
    touchConfig(tx);
    return { name, ended: waiting.length };
  });
}
