import * as z from "zod";
import { agentName, pageSize, parseInput, runName } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import type { RunView } from "@/lib/model/types/run";
import type { Gate } from "@/lib/records/gate";
import { findRun, runView } from "@/lib/records/runs/views";

export const runQuery = z.strictObject({
  agent: agentName.optional(),
  limit: pageSize(1000, 1000),
  cursor: z
    .string()
    .regex(/^\d{1,15}\.\d{1,15}$/, "must be the `next` of an earlier page")
    .optional(),
});

const query = runQuery.extend({ run: runName });

/** A run with one page of its transcript. People read every run; an agent reads its own. */
export async function getRun(gate: Gate, actor: Actor, input: unknown): Promise<RunView> {
  const { run, agent, ...page } = parseInput(query, input);
  return runView(gate, await findRun(gate.store.read, actor, { run, agent }), page);
}
