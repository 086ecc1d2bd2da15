import { type Chore, doChore } from "@/lib/records/apart";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { lookUpTool } from "@/lib/records/tools";
import { contentOf, type Loaded } from "./load";
import { prepareSubmission, type Submission, type Submitted } from "./submission";

export const PREPARE: Chore<Submitted, Submission> = {
  name: "prepare",
  run: ({ policy, scope }, submitted) => prepareSubmission(policy, scope, submitted),
};

/** What the agent would have to send to ask for this request as it stands, or with another payload. */
export function bodyOf(request: Loaded, payload?: string): string {
  const { action, run } = request.row;
  const part = (name: "payload" | "context" | "reason"): string => contentOf(request, name)?.text ?? "null";
  const head = JSON.stringify({ action, run }).slice(0, -1);
  return `${head},"payload":${payload ?? part("payload")},"context":${part("context")},"reason":${part("reason")}}`;
}

/** Prepares a small body here, and a large one on another thread. */
export function prepareOnce(gate: Gate, config: Config, submitted: Submitted): Submission | Promise<Submission> {
  return doChore(gate, config, PREPARE, submitted, submitted.body.length);
}

/** A call of an upstream's tool that the policy does not block is judged once more, with what the upstream says of it. */
export async function prepare(gate: Gate, config: Config, submitted: Submitted): Promise<Submission> {
  const submission = await prepareOnce(gate, config, submitted);
  const { action, ruling } = submission;
  const connector = ruling.connector === null ? undefined : config.policy.connectors.get(ruling.connector);
  if (connector?.type !== "mcp" || ruling.effect === "block" || submitted.tool) return submission;
  const tool = await lookUpTool(gate.transports, connector, action);
  return tool ? prepare(gate, config, { ...submitted, tool }) : submission;
}
