// The entry of the thread that prepares large submissions, and of the policy editor's. It is built into dist/thread.js.
import type { AgentRow } from "@/db/rows";
import { Problem, type ProblemData } from "@/lib/model/problem";
import { compilePolicy } from "@/lib/policy/compile";
import type { Policy } from "@/lib/policy/policy";
import { agentConfig } from "@/lib/records/config";
import { prepareSubmission, type Submission, type Submitted } from "@/lib/records/submission";

export { runStudy } from "@/lib/records/policies/study";

export interface Task {
  /** A compiled policy holds functions, and cannot cross. */
  policyText: string;
  agent: AgentRow;
  submitted: Submitted;
}

export type Prepared = { submission: Submission } | { problem: ProblemData };

let compiled: { text: string; policy: Policy } | undefined;

export default async function prepare({ policyText, agent, submitted }: Task): Promise<Prepared> {
  if (compiled?.text !== policyText) compiled = { text: policyText, policy: compilePolicy(policyText) };
  const { policy } = compiled;
  try {
    return { submission: prepareSubmission(policy, (await agentConfig(agent)).scope, submitted) };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.toJSON() };
    throw error;
  }
}
