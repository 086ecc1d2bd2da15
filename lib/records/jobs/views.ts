import { setImmediate } from "node:timers/promises";
import type { LiveJobRunRow } from "@/db/queries/jobs";
import type { Queries } from "@/db/queries/queries";
import type { JobRow } from "@/db/rows";
import { runKey } from "@/lib/model/runs";
import { iso, isoOrNull } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { JobRunView, JobView } from "@/lib/model/types/job";
import type { Job } from "@/lib/policy/read-jobs";
import type { Gate } from "@/lib/records/gate";
import { isStopped } from "@/lib/records/runs/runs";
import { recentTokens } from "@/lib/records/usage/between";
import { reviewsOf } from "./proof";
import type { JobStatus } from "./states";

export const HISTORY_LENGTH = 20;
export const PING_ROOT = "/ping";

const JOBS_PER_TURN = 10;

/** Whoever has it can report a success, which is more than reading. */
export function pingUrlFor({ publicUrl }: Gate, actor: Actor, { pingToken }: JobRow): string | null {
  return actor.kind === "user" && actor.role === "auditor" ? null : `${publicUrl}${PING_ROOT}/${pingToken}`;
}

async function currentOutcome(q: Queries, row: LiveJobRunRow): Promise<JobRunView["outcome"]> {
  if (row.outcome !== "running") return row.outcome;
  if ((await q.runsByKey([runKey(row.agent, row.run)])).some(isStopped)) return "stopped";
  return (await reviewsOf(q, row)).pending === undefined ? "running" : "waiting";
}

async function runView(q: Queries, row: LiveJobRunRow): Promise<JobRunView> {
  const { agent, run, tokens, exitCode, failure, fault, attempts } = row;
  const times = { startedAt: iso(row.startedAt), endedAt: isoOrNull(row.endedAt) };
  return {
    agent,
    run,
    outcome: await currentOutcome(q, row),
    ...times,
    tokens,
    exitCode,
    failure,
    fault,
    attempts,
  };
}

function nextAfterMissed({ schedule, timetable }: Job, missedAt: number, now: number): number | null {
  return timetable.after("everyMs" in schedule ? now - ((now - missedAt) % schedule.everyMs) : now);
}

async function jobView(
  gate: Gate,
  { job, row, state, missedAt }: JobStatus,
  { byJob, total }: Awaited<ReturnType<typeof recentTokens>>,
): Promise<JobView> {
  const q = gate.store.read;
  const now = gate.now();
  const { name, agent, description, schedule, graceMs, maxRuntimeMs, requires, notify } = job;
  const open = await q.openJobRuns(name, HISTORY_LENGTH);
  const history = await Promise.all((await q.jobHistory(name, HISTORY_LENGTH)).map((run) => runView(q, run)));
  const failed = row.failedRun === null ? undefined : await q.jobRunBySeq(row.failedRun);
  const tokens = byJob.get(name) ?? null;
  return {
    name,
    agent,
    description,
    state,
    waiting: open.some(({ awaits }) => awaits !== null) || history.some(({ outcome }) => outcome === "waiting"),
    schedule,
    graceMs,
    maxRuntimeMs,
    requires,
    notify,
    nextAt: isoOrNull(missedAt === null ? row.dueAt : nextAfterMissed(job, missedAt, now)),
    missedAt: isoOrNull(missedAt),
    lastSuccessAt: isoOrNull(row.succeededAt),
    failedRun: failed ? await runView(q, failed as LiveJobRunRow) : null,
    history,
    tokens,
    tokenShare: tokens === null ? null : tokens / (total || 1),
  };
}

/** Each job with its runs and tokens. It holds no ping URL, and nothing that a run wrote. */
export async function jobViews(gate: Gate, statuses: JobStatus[]): Promise<JobView[]> {
  if (statuses.length === 0) return [];
  const tokens = await recentTokens(gate);
  const views: JobView[] = [];
  for (const status of statuses) {
    // SQLite answers at once, so a long list would keep the event loop from the agents.
    if (views.length % JOBS_PER_TURN === 0) await setImmediate();
    views.push(await jobView(gate, status, tokens));
  }
  return views;
}
