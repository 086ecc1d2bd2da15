import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { iso, SECOND } from "@/lib/model/time";
import type { Policy } from "@/lib/policy/policy";
import type { Job } from "@/lib/policy/read-jobs";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { loseRun } from "./outcome";
import { extension } from "./proof";

/** How often the watch leaves its mark: often enough that a gap shows before any job's time is up. */
export function markIntervalMs({ jobs }: Policy): number {
  return [...jobs.values()].reduce((ms, job) => Math.min(ms, job.graceMs / 4, job.maxRuntimeMs / 4), 10 * SECOND);
}

/** Forgives what nobody could see since `from`, and returns the names of the jobs that it concerns. */
async function excuse(tx: Tx, { jobs }: Policy, from: number, at: number): Promise<string[]> {
  const names = new Set<string>();
  for (const row of await tx.q.jobs()) {
    const { graceMs, timetable } = jobs.get(row.name) as Job;
    if (row.silent || row.dueAt === null || row.dueAt > at) continue;
    // It missed its start while it was watched, and still has time to make up for it.
    if (row.dueAt < from && row.dueAt + graceMs > at) continue;
    await tx.q.saveJob({ ...row, dueAt: timetable.after(at) });
    names.add(row.name);
  }
  for (const row of await tx.q.overdueJobRuns(at, Number.MAX_SAFE_INTEGER)) {
    if (await extension(tx.q, row, jobs.get(row.job) as Job, at)) continue;
    await loseRun(tx, row, at);
    names.add(row.job);
  }
  return [...names].sort();
}

/** For a node that has been away. If no other node watched meanwhile, that is one notice, and no job is blamed. */
export async function noteDowntime(tx: Tx, policy: Policy, at: number): Promise<void> {
  const seenAt = await tx.q.jobsSeenAt();
  // The jobs were applied while no server ran, and have never been watched.
  if (seenAt === undefined) return void (await excuse(tx, policy, 0, at));
  if (at - seenAt <= 2 * markIntervalMs(policy) + SECOND) return;
  const jobs = await excuse(tx, policy, seenAt, at);
  const [from, to] = [iso(seenAt), iso(at)];
  const missed = jobs.length > 0 ? `It cannot tell whether these jobs ran: ${jobs.join(", ")}.` : "No job was due.";
  appendAudit(tx, {
    type: "gate.was_down",
    actor: SYSTEM,
    at,
    data: { from, to, jobs },
    contents: { detail: sealText(`Holdpoint was down from ${from} to ${to}. ${missed}`) },
  });
}
