import * as z from "zod";
import { actionName, agentName, parseInput } from "@/lib/model/input";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { TrialResult } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { study } from "@/lib/records/policies/study";
import { draftFields, textsOf } from "@/lib/records/policies/versions";

const json = z.string().max(MAX_BODY_BYTES);
const input = z.strictObject({
  ...draftFields,
  agent: agentName,
  action: actionName,
  payload: json,
  context: json.optional(),
});

/** The draft's verdict on one call, within the agent's scope if there is such an agent. Nothing is sent or stored. */
export async function tryCall(gate: Gate, actor: Actor, body: unknown): Promise<TrialResult> {
  requireAdmin(actor);
  const { text, base, ...trial } = parseInput(input, body);
  const { read } = gate.store;
  const { texts } = await textsOf(read, { text, base });
  const agent = (await read.agents()).find(({ name }) => name.toLowerCase() === trial.agent.toLowerCase());
  const scope = { actions: JSON.parse(agent?.scope ?? "[]"), when: agent?.scopeWhen ?? null };
  return study(gate, "try", { ...texts, ...trial, scope, now: gate.now() });
}
