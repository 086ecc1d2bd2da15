// The entry of the thread that does chores, and of the policy editor's. It is built into dist/thread.js.
import type { AgentRow } from "@/db/rows";
import { CUT_ARGUMENTS } from "@/lib/mcp/message";
import { type Packed, pack } from "@/lib/model/problem";
import { READ_ANSWER } from "@/lib/operations/execution/send";
import { READ_REPORT } from "@/lib/operations/requests/report";
import { SCAN } from "@/lib/operations/runs/scan";
import { compilePolicy } from "@/lib/policy/compile";
import type { Policy } from "@/lib/policy/policy";
import type { Chore } from "@/lib/records/apart";
import { CHECK_PAYLOAD, SPLIT_BODY } from "@/lib/records/bodies";
import { agentConfig } from "@/lib/records/config";
import { MASK_TEXT } from "@/lib/records/credentials/masker";
import { READ_REPORTED } from "@/lib/records/guards/results";
import { READ_BODY, READ_TOOL_ANSWER } from "@/lib/records/requests/large-answers";
import { PREPARE } from "@/lib/records/requests/prepare";
import { REJUDGE } from "@/lib/records/requests/rejudge";
import { READ_ENDING } from "@/lib/records/runs/finish";
import { Redactor } from "@/lib/transports/redactor";

export { runStudy } from "@/lib/records/policies/study";

const CHORES: Chore<never, unknown>[] = [
  CHECK_PAYLOAD,
  CUT_ARGUMENTS,
  MASK_TEXT,
  PREPARE,
  READ_ANSWER,
  READ_BODY,
  READ_ENDING,
  READ_REPORT,
  READ_REPORTED,
  READ_TOOL_ANSWER,
  REJUDGE,
  SCAN,
  SPLIT_BODY,
];

export interface Task {
  name: string;
  input: unknown;
  /** A compiled policy holds functions, and cannot cross. */
  policyText: string;
  agent: AgentRow | undefined;
  secrets: string[];
}

let compiled: { text: string; policy: Policy } | undefined;
const redactor = new Redactor();

export default async function work({ name, input, policyText, agent, secrets }: Task): Promise<Packed> {
  const chore = CHORES.find((one) => one.name === name);
  if (!chore) throw new Error(`The thread does not know the chore ${name}.`);
  if (compiled?.text !== policyText) compiled = { text: policyText, policy: compilePolicy(policyText) };
  const { policy } = compiled;
  redactor.learn(secrets);
  return pack(async () => {
    const scope = agent && (await agentConfig(agent)).scope;
    return chore.run({ policy, scope, redact: redactor.redact }, input as never);
  });
}
