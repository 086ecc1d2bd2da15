import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import {
  agentNamed,
  confinement,
  confinementColumns,
  confinementData,
  issueKey,
  span,
} from "@/lib/records/identity/agents";

const newAgent = z.strictObject({ name: agentName, ...confinement, expires: span.optional() });

/** Returns the key, which is shown only now. Adding a revoked agent again gives it a new key and its history. */
export async function addAgent(gate: Gate, actor: Actor, input: unknown): Promise<{ name: string; key: string }> {
  requireAdmin(actor);
  const wanted = parseInput(newAgent, input);
  const columns = await confinementColumns(wanted);
  return gate.store.write(async (tx) => {
    const known = await agentNamed(tx.q, wanted.name);
    if (known?.revokedAt === null)
      throw new Problem("already_exists", `There is already an agent named ${known.name}.`);
    const name = known?.name ?? wanted.name;
    const at = gate.now();
    const agent = {
      name,
      scope: "[]",
      scopeWhen: null,
      dryRun: 0,
      paused: 0,
      createdAt: at,
      revokedAt: null,
      ...columns,
    } as const;
    await tx.q.saveAgent(agent);
    const { key, data } = await issueKey(tx, name, at, wanted.expires);
    appendAudit(tx, { type: "agent.added", actor, at, data: { ...data, ...confinementData(agent) } });
    touchConfig(tx);
    return { name, key };
  });
}
