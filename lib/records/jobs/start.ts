import type { JobRow, RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { shorten } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { isAutomatic } from "@/lib/model/runs";
import type { Policy } from "@/lib/policy/policy";
import type { Job } from "@/lib/policy/read-jobs";
import { type Config, isForcedDry } from "@/lib/records/config";

/** The job, if this agent may run it. */
export function jobFor({ jobs }: Policy, agent: string, name: string): Job {
  const isOwn = (job: Job): boolean => job.agent.toLowerCase() === agent.toLowerCase();
  const job = jobs.get(name);
  if (job && isOwn(job)) return job;
  if (job) throw new Problem("forbidden", `The job ${name} belongs to another agent, and this key is ${agent}'s.`);
  const own = [...jobs.values()].filter(isOwn).map((other) => other.name);
  const hint = own.length > 0 ? `This agent has: ${shorten(own.join(", "))}.` : "An admin can add it under jobs.";
  throw new Problem("invalid_input", `The policy has no job named ${name}. ${hint}`, {
    errors: [{ pointer: "/job", detail: "is not a job of the policy" }],
  });
}

function refuseReuse(run: RunRow, job: Job): void {
  const refuse = (why: string): never => {
    throw new Problem("wrong_status", `The run ${why}. Give each run of a job a new name.`);
  };
  if (isAutomatic(run.name)) refuse("collects requests that name no run");
  if (run.job !== null && run.job !== job.name) refuse(`belongs to the job ${run.job}`);
  // Or what it did last time would prove it again.
  if (run.finishEntry !== null && run.ending !== "waiting") refuse("has finished");
}

/** Makes a run a job's run, with the audit entry that comes next. Repeating it counts as no further start. */
export async function joinJob(tx: Tx, config: Config, run: RunRow, job: Job, at: number): Promise<void> {
  refuseReuse(run, job);
  if (run.job !== null) return;
  run.job = job.name;
  // Under an admin's dry run, the scheduler has done its part. A dry run that the agent asks for is only a trial.
  if (!run.dryRun || isForcedDry(config, run.agent)) {
    const row = (await tx.q.job(job.name)) as JobRow;
    const next = job.timetable.afterStart(at);
    await tx.q.saveJob({ ...row, silent: 0, dueAt: next && Math.max(next, row.dueAt ?? 0) });
  }
  await tx.q.saveJobRun({
    seq: tx.state.seq + 1,
    job: job.name,
    agent: run.agent,
    run: run.name,
    startedAt: at,
    endedAt: null,
    outcome: run.dryRun ? "dry_run" : "running",
    deadlineAt: run.dryRun ? null : at + job.maxRuntimeMs,
    awaits: null,
    awaitsEntry: null,
    problemsEntry: null,
    tokens: null,
    outputHash: null,
    exitCode: null,
    failure: null,
    fault: null,
    attempts: null,
  });
}
