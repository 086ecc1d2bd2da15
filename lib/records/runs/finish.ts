import type { RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { explainStop } from "@/lib/model/cause";
import { type Sealed, seal, sealText } from "@/lib/model/chain";
import { type Exact, type JsonText, jsonOf, parseExact, shorten } from "@/lib/model/json";
import { sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import type { FailureKind } from "@/lib/model/types/job";
import type { Finished } from "@/lib/model/types/run";
import type { OutputCheck, Policy } from "@/lib/policy/policy";
import type { Job } from "@/lib/policy/read-jobs";
import { checkOutput } from "@/lib/policy/results";
import { type Chore, doChore } from "@/lib/records/apart";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { countFired, type Stop } from "@/lib/records/guards/stop";
import { settleRun } from "@/lib/records/jobs/outcome";
import { type Proof, prove } from "@/lib/records/jobs/proof";
import type { Fault } from "@/sdk/src/cli/run/faults";
import { faultOfOutput } from "@/sdk/src/cli/run/judge";

/** What is said of a run at its end. */
export interface Report {
  output?: Exact | JsonText;
  error?: Exact | JsonText;
  exitCode?: number | null;
  failure?: FailureKind | null;
  fault?: string | null;
  attempts?: number | null;
}

/** A report as it is checked before the lock. */
export interface Ending {
  job: Job | undefined;
  /** As far as the report alone decides it. */
  verdict: Finished;
  output: Sealed | undefined;
  outputHash: string | null;
  error: string | null;
  facts: { exitCode: number | null; failure: FailureKind | null; fault: string | null; attempts: number | null };
}

function outputSchemaOf(policy: Policy, agent: string, job: Job | undefined): OutputCheck | null {
  return job?.outputSchema ?? policy.guardsFor(agent).outputSchema;
}

/** A job that asks for no proof gets from a ping what a ping can say: that the command ended well. */
export function isProvenByPing(policy: Policy, job: Job): boolean {
  return job.requires.length === 0 && outputSchemaOf(policy, job.agent, job) === null;
}

function isBlank(output: Exact | undefined): boolean {
  return output == null || (typeof output === "string" && output.trim() === "");
}

/** A job that prints `{}` or `[]` has delivered as little as one that prints nothing. */
function isEmpty(output: Exact | undefined): boolean {
  return isBlank(output) || (output instanceof Map && output.size === 0) || (Array.isArray(output) && !output.length);
}

function judgeOutput(outputSchema: OutputCheck | null, output: Exact | undefined, isJob: boolean): Finished {
  const nothing: Finished = { status: "unproven", problems: ["The run gave no output."] };
  if (isJob && isBlank(output)) return nothing;
  const problems = checkOutput({ outputSchema }, output);
  if (problems.length > 0) return { status: "invalid_output", problems };
  return (isJob ? isEmpty : isBlank)(output) ? nothing : { status: "succeeded", problems: [] };
}

interface Said {
  agent: string;
  job: string | undefined;
  /** Both as JSON. */
  output: string | undefined;
  error: string | undefined;
  /** Whether the report itself says that the run failed. */
  failed: boolean;
  needsOutput: boolean;
}

const NO_RESULT = "The output is only an error message, a quota notice or an apology.";

export const READ_ENDING: Chore<Said, Omit<Ending, "job" | "facts"> & { outputFault: Fault | undefined }> = {
  name: "readEnding",
  run({ policy, redact }, { agent, failed, needsOutput, error, ...said }) {
    const job = said.job === undefined ? undefined : policy.jobs.get(said.job);
    const output = said.output === undefined ? undefined : parseExact(said.output);
    const text = said.output && redact(said.output);
    // Outside a job, an apology can be the right answer to a user.
    const outputFault = job && !failed ? faultOfOutput(typeof output === "string" ? output : (text ?? "")) : undefined;
    let verdict: Finished = { status: "succeeded", problems: [] };
    if (failed || outputFault) verdict = { status: "failed", problems: outputFault ? [NO_RESULT] : [] };
    else if (needsOutput) verdict = judgeOutput(outputSchemaOf(policy, agent, job), output, job !== undefined);
    return {
      verdict,
      outputFault,
      output: text === undefined ? undefined : seal(text),
      outputHash: job && text && !isEmpty(output) ? sha256(text).slice(0, 16) : null,
      error: error ? shorten(error.startsWith('"') ? JSON.parse(redact(error)) : redact(error), 10_000) : null,
    };
  },
};

/** With `needsOutput` false, the report is believed without one. */
export async function readEnding(
  gate: Gate,
  config: Config,
  { agent, job, needsOutput = true }: { agent: string; job: Job | undefined; needsOutput?: boolean },
  { output, error, exitCode = null, failure = null, fault = null, attempts = null }: Report,
): Promise<Ending> {
  const said = {
    agent,
    job: job?.name,
    output: output === undefined ? undefined : jsonOf(output),
    error: error == null ? undefined : jsonOf(error),
    failed: Boolean(error != null || exitCode || failure || fault),
    needsOutput,
  };
  const size = (said.output?.length ?? 0) + (said.error?.length ?? 0);
  const { outputFault, ...read } = await doChore(gate, config, READ_ENDING, said, size);
  return {
    ...read,
    job,
    facts: { exitCode, failure, fault: fault ?? (exitCode ? "exit_code" : null), attempts, ...outputFault },
  };
}

/** Ends a run that is staged. A job's run must also prove that it did what the job requires. */
export async function recordEnding(
  tx: Tx,
  run: RunRow,
  { job, verdict, output, outputHash, error, facts }: Ending,
  { actor, at, stop }: { actor: Actor; at: number; stop: Stop | undefined },
): Promise<Finished> {
  let proof: Proof = verdict;
  if (stop) proof = { status: "failed", problems: [explainStop(stop).message] };
  else if (job && verdict.status === "succeeded") proof = await prove(tx.q, run, job);
  const { status, problems } = proof;
  const name = { agent: run.agent, run: run.name };
  const given = Object.fromEntries(Object.entries({ job: run.job, ...facts }).filter(([, value]) => value !== null));
  run.ending = status;
  run.finishEntry = appendAudit(tx, {
    type: "run.finished",
    actor,
    at,
    data: { ...name, ending: status, ...given },
    contents: {
      output,
      detail: sealText(error),
      problems: problems.length > 0 ? seal(JSON.stringify(problems)) : undefined,
    },
  }).seq;
  if (status === "invalid_output") countFired(tx, run.agent, "output");
  const row = job && (await tx.q.jobRun(name));
  if (row) await settleRun(tx, { ...row, ...facts, outputHash, problemsEntry: run.finishEntry }, run, proof, at);
  return { status, problems };
}
