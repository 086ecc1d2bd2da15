import { requireReader } from "@/lib/model/permissions";
import type { Actor, AgentView } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { agentViews } from "@/lib/records/identity/agents";

export async function listAgents(gate: Gate, actor: Actor): Promise<AgentView[]> {
  requireReader(actor);
  return agentViews(gate.store.read, await gate.store.read.agents(), gate.now());
}
