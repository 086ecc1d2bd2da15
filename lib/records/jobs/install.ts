import type { JobRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { newPingToken } from "@/lib/model/secrets";
import type { Policy } from "@/lib/policy/policy";
import { loseRun } from "./outcome";

const CALM = { silent: 0, alarmed: 0, failedRun: null, failedAt: null } as const;

/** Goes in the unit that stores a policy. A job that is new, or has a new schedule, is expected from now on. */
export async function installJobs(tx: Tx, { jobs }: Policy, at: number): Promise<void> {
  for (const row of await tx.q.jobs()) {
    if (jobs.has(row.name)) continue;
    await tx.q.saveJob({ ...row, ...CALM, active: 0, succeededAt: null });
    for (const open of await tx.q.openJobRuns(row.name, Number.MAX_SAFE_INTEGER)) await loseRun(tx, open, at);
  }
  if (jobs.size === 0) await tx.q.deleteJobsSeenAt();
  for (const job of jobs.values()) {
    const schedule = JSON.stringify("cron" in job.schedule ? job.schedule : job.schedule.everyMs);
    const known = await tx.q.job(job.name);
    if (known?.active && known.schedule === schedule) continue;
    const fresh = { name: job.name, ...CALM, succeededAt: null, pingToken: newPingToken(), pingsRestAt: 0 };
    const row: JobRow = { ...fresh, ...known, active: 1, schedule, silent: 0, dueAt: job.timetable.after(at) };
    await tx.q.saveJob(row);
  }
}
