import * as z from "zod";
import { agentName, cursor, nextCursor, pageSize, parseInput } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import type { Page } from "@/lib/model/types/request";
import type { RunSummary } from "@/lib/model/types/run";
import type { Gate } from "@/lib/records/gate";
import { runSummary } from "@/lib/records/runs/views";

export const runsQuery = z.strictObject({ agent: agentName.optional(), limit: pageSize(50, 1000), cursor });

/** Newest first. */
export async function listRuns(gate: Gate, actor: Actor, input: unknown): Promise<Page<RunSummary>> {
  const { limit, cursor: before, ...query } = parseInput(runsQuery, input);
  const agent = actor.kind === "agent" ? actor.name : query.agent;
  if (query.agent !== undefined && query.agent !== agent) return { items: [], next: null };
  const rows = await gate.store.read.runs({ agent, before }, limit + 1);
  const items = rows.slice(0, limit).map((row) => runSummary(row, gate.now()));
  return { items, next: nextCursor(rows, limit) };
}
