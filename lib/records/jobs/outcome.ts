import type { JobRow, JobRunRow, RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { seal, sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { runKey } from "@/lib/model/runs";
import type { JobOutcome } from "@/lib/model/types/job";
import type { Policy } from "@/lib/policy/policy";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Proof } from "./proof";

type Verdict = Omit<Proof, "status"> & { status: Exclude<JobOutcome, "running" | "lost"> };

const FAILURES: JobRunRow["outcome"][] = ["failed", "invalid_output", "unproven", "hung"];

/** The run's own row, staged to be stored. */
export async function stageRun(tx: Tx, { agent, run }: JobRunRow): Promise<RunRow> {
  const key = runKey(agent, run);
  const row = tx.staged.runs.get(key) ?? ((await tx.q.runsByKey([key]))[0] as RunRow);
  tx.staged.runs.set(key, row);
  return row;
}

/** Has the run looked at again when that request changes, and not before. */
export async function awaiting(tx: Tx, seq: number | undefined): Promise<Pick<JobRunRow, "awaits" | "awaitsEntry">> {
  const request = seq === undefined ? undefined : (await tx.q.requestsBySeq([seq])).get(seq);
  return { awaits: request?.seq ?? null, awaitsEntry: request?.entry ?? null };
}

async function tokensOf(tx: Tx, run: RunRow): Promise<number | null> {
  const tokens = run.inputTokens + run.outputTokens;
  return tokens > 0 || (run.steps > 0 && (await tx.q.hasUsage({ agent: run.agent, run: run.name }))) ? tokens : null;
}

/** These words leave the building in notifications, so they hold nothing that the run wrote. */
function whyFailed({ exitCode, failure, fault, attempts }: JobRunRow, run: RunRow, verdict: Verdict): string {
  if (verdict.status === "invalid_output") return "Its output does not fit the schema.";
  if (verdict.status !== "failed") return verdict.problems.join(" ");
  if (run.stopCode !== null) return "A guard stopped the run.";
  if (run.haltCode !== null && run.finishEntry === null) return verdict.problems.join(" ");
  const facts = [
    fault && fault !== "exit_code" && fault.replaceAll("_", " "),
    exitCode && `exit code ${exitCode}`,
    attempts && attempts > 1 && `${attempts} attempts`,
  ].filter(Boolean);
  const outlook = { passing: " It may pass by itself.", lasting: " It will not pass by itself." };
  return `The run failed${facts.length > 0 ? ` (${facts.join(", ")})` : ""}.${failure ? outlook[failure] : ""}`;
}

function announceFailure(tx: Tx, job: JobRow, row: JobRunRow, run: RunRow, verdict: Verdict, at: number): number {
  const { seq } = appendAudit(tx, {
    type: "job.failed",
    actor: SYSTEM,
    at,
    data: {
      job: job.name,
      agent: row.agent,
      run: row.run,
      reason: verdict.status,
      first: !job.alarmed,
      failure: row.failure ?? undefined,
      fault: row.fault ?? undefined,
    },
    contents: {
      detail: sealText(whyFailed(row, run, verdict)),
      problems: verdict.problems.length > 0 ? seal(JSON.stringify(verdict.problems)) : undefined,
    },
  });
  Object.assign(job, { alarmed: 1, failedRun: Math.max(job.failedRun ?? 0, row.seq), failedAt: at });
  return seq;
}

function announceSuccess(tx: Tx, job: JobRow, row: JobRunRow, at: number): number {
  const announce = (type: string, detail: string): number =>
    appendAudit(tx, {
      type,
      actor: SYSTEM,
      at,
      data: { job: job.name, agent: row.agent, run: row.run },
      contents: { detail: sealText(detail) },
    }).seq;
  const seq = announce("job.succeeded", "The run succeeded.");
  job.succeededAt = at;
  // An old run that is proven late says nothing about a failure or a silence that came after it.
  if (row.seq >= (job.failedRun ?? 0)) Object.assign(job, { failedRun: null, failedAt: null });
  if (job.alarmed && job.failedRun === null && !job.silent) {
    announce("job.recovered", "The job works again.");
    job.alarmed = 0;
  }
  return seq;
}

/**
 * The one way to judge a job's run: it stores the outcome, the job's standing and their audit entries. A run that is
 * judged again is announced again only if it has gone from failure to success, or the other way.
 */
export async function settleRun(tx: Tx, row: JobRunRow, run: RunRow, verdict: Verdict, at: number): Promise<void> {
  if (row.outcome === "dry_run") return tx.q.saveJobRun({ ...row, endedAt: at });
  const { status } = verdict;
  const job = (await tx.q.job(row.job)) as JobRow;
  let { problemsEntry } = row;
  if (status === "succeeded" && row.outcome !== status) problemsEntry = announceSuccess(tx, job, row, at);
  if (FAILURES.includes(status) && !FAILURES.includes(row.outcome))
    problemsEntry = announceFailure(tx, job, row, run, verdict, at);
  run.ending = status === "hung" ? "failed" : status;
  run.updatedAt = Math.max(run.updatedAt, at);
  await tx.q.saveJob(job);
  await tx.q.saveJobRun({
    ...row,
    ...(await awaiting(tx, verdict.awaits)),
    outcome: status,
    endedAt: status === "waiting" ? null : at,
    deadlineAt: null,
    problemsEntry,
    tokens: await tokensOf(tx, run),
  });
}

/** A resumed run has a whole `maxRuntime` again, also if that ran out while the run was stopped. */
export async function watchAgain(tx: Tx, { jobs }: Policy, run: RunRow, at: number): Promise<void> {
  const row = await tx.q.jobRun({ agent: run.agent, run: run.name });
  const job = row && jobs.get(row.job);
  if (!job || row.outcome === "dry_run" || run.finishEntry !== null) return;
  run.ending = null;
  const watched = { outcome: "running", endedAt: null, problemsEntry: null } as const;
  await tx.q.saveJobRun({ ...row, ...watched, deadlineAt: at + job.maxRuntimeMs });
}

/** Stops watching a run, and blames nobody. If it still finishes, it is judged then. */
export async function loseRun(tx: Tx, row: JobRunRow, at: number): Promise<void> {
  const run = await stageRun(tx, row);
  run.ending = "unproven";
  const unwatched = { deadlineAt: null, awaits: null, awaitsEntry: null, problemsEntry: null };
  await tx.q.saveJobRun({ ...row, ...unwatched, outcome: "lost", endedAt: at, tokens: await tokensOf(tx, run) });
}
