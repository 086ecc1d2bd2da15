import * as z from "zod";
import type { AgentRow } from "@/db/rows";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { requireAsShown, type ShownValues, shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { activeAgent, confinement, confinementColumns, confinementData } from "@/lib/records/identity/agents";

const change = z.strictObject({ name: agentName, ...confinement, shown: shownValues });

function requireConfinementAsShown({ scope, scopeWhen, dryRun }: AgentRow, shown: ShownValues): void {
  const patterns: string[] = JSON.parse(scope);
  requireAsShown(shown, {
    scope: [patterns, `The agent's scope has changed meanwhile, to ${patterns.join(", ") || "every action"}.`],
    when: [scopeWhen ?? "", `The agent's condition has changed meanwhile, to ${scopeWhen ?? "none"}.`],
    dryRun: [dryRun === 1, `The agent's dry run has been switched ${dryRun ? "on" : "off"} meanwhile.`],
  });
}

/** Changes an agent's scope or its forced dry run. Its waiting requests are judged by the new ones too. */
export async function changeAgent(gate: Gate, actor: Actor, input: unknown): Promise<{ name: string }> {
  requireAdmin(actor);
  const wanted = parseInput(change, input);
  const columns = await confinementColumns(wanted);
  if (Object.keys(columns).length === 0)
    throw new Problem("invalid_input", "Name what to change: the scope, its condition or the dry run.");
  return gate.store.write(async (tx) => {
    const stored = await activeAgent(tx.q, wanted.name);
    requireConfinementAsShown(stored, wanted.shown);
    const agent = { ...stored, ...columns };
    await tx.q.saveAgent(agent);
    appendAudit(tx, { type: "agent.changed", actor, at: gate.now(), data: confinementData(agent) });
    touchConfig(tx);
    return { name: agent.name };
  });
}
