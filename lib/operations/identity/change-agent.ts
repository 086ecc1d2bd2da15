import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { activeAgent, confinement, confinementColumns, confinementData } from "@/lib/records/identity/agents";

const change = z.strictObject({ name: agentName, ...confinement });

/** Changes an agent's scope or its forced dry run. Its waiting requests are judged by the new ones too. */
export async function changeAgent(gate: Gate, actor: Actor, input: unknown): Promise<{ name: string }> {
  requireAdmin(actor);
  const wanted = parseInput(change, input);
  const columns = await confinementColumns(wanted);
  if (Object.keys(columns).length === 0)
    throw new Problem("invalid_input", "Name what to change: the scope, its condition or the dry run.");
  return gate.store.write(async (tx) => {
    const agent = { ...(await activeAgent(tx.q, wanted.name)), ...columns };
    await tx.q.saveAgent(agent);
    appendAudit(tx, { type: "agent.changed", actor, at: gate.now(), data: confinementData(agent) });
    touchConfig(tx);
    return { name: agent.name };
  });
}
