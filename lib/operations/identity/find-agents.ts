import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import type { Actor, AgentPage } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { agentViews } from "@/lib/records/identity/agents";

const PAGE_SIZE = 50;

const query = z.strictObject({ search: z.string().trim().toLowerCase().default(""), cursor: z.string().optional() });

/** One page of the agents whose names contain `search`, by name. The cursor is the name that the page starts with. */
export async function findAgents(gate: Gate, actor: Actor, input: unknown): Promise<AgentPage> {
  requireReader(actor);
  const { search, cursor } = parseInput(query, input);
  const all = await gate.store.read.agents();
  const matching = all.filter(({ name }) => name.toLowerCase().includes(search));
  const start = Math.max(
    matching.findIndex(({ name }) => name === cursor),
    0,
  );
  return {
    items: await agentViews(gate.store.read, matching.slice(start, start + PAGE_SIZE), gate.now()),
    next: matching[start + PAGE_SIZE]?.name ?? null,
    total: all.length,
  };
}

/** For a filter's choices. */
export async function listAgentNames(gate: Gate, actor: Actor): Promise<string[]> {
  requireReader(actor);
  return (await gate.store.read.agents()).map(({ name }) => name);
}
