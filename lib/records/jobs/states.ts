import type { JobRow, JobRunRow } from "@/db/rows";
import { runKey } from "@/lib/model/runs";
import type { JobState } from "@/lib/model/types/job";
import type { Job } from "@/lib/policy/read-jobs";
import type { Gate } from "@/lib/records/gate";
import { isStopped } from "@/lib/records/runs/runs";

export interface JobStatus {
  job: Job;
  row: JobRow;
  state: JobState;
  /** The start that did not come. */
  missedAt: number | null;
  /** An admin has put its agent in a dry run. */
  dryRun: boolean;
}

/** A failure shows until a run that began after it is under way, and a missed start whatever is under way. */
function computeState(
  { row, missedAt, dryRun }: Omit<JobStatus, "state">,
  newestOpen: (JobRunRow & { stopped: boolean }) | undefined,
): JobState {
  if (row.silent) return "silent";
  if (row.failedAt !== null && !(newestOpen && newestOpen.startedAt > row.failedAt)) return "failed";
  if (missedAt !== null) return "late";
  if (newestOpen) return newestOpen.stopped ? "stopped" : "running";
  if (dryRun) return "dry_run";
  // A new schedule ends a silence, and downtime may swallow the run that ended one. Neither is proof.
  return row.succeededAt === null || row.alarmed ? "new" : "ok";
}

/** The state of every job, in the policy's order. It takes three queries for any number of jobs. */
export async function readJobStatuses(gate: Gate): Promise<JobStatus[]> {
  const { policy, agents } = await gate.config.current();
  if (policy.jobs.size === 0) return [];
  const q = gate.store.read;
  const now = gate.now();
  const rows = new Map((await q.jobs()).map((row) => [row.name, row]));
  const open = await q.newestOpenJobRuns();
  const runs = await q.runsByKey(open.map(({ agent, run }) => runKey(agent, run)));
  const stoppedKeys = new Set(runs.filter(isStopped).map(({ key }) => key));
  const openByJob = new Map(
    open.map((row) => [row.job, { ...row, stopped: stoppedKeys.has(runKey(row.agent, row.run)) }]),
  );
  const dryAgents = new Set([...agents.values()].flatMap(({ row }) => (row.dryRun ? row.name.toLowerCase() : [])));
  return [...policy.jobs.values()].flatMap((job) => {
    // A policy that was applied between the two reads may have taken the row away.
    const row = rows.get(job.name);
    if (!row) return [];
    const missedAt = row.dueAt !== null && row.dueAt < now ? row.dueAt : null;
    const facts = { job, row, missedAt, dryRun: dryAgents.has(job.agent.toLowerCase()) };
    return { ...facts, state: computeState(facts, openByJob.get(job.name)) };
  });
}
