import type { Queries } from "@/db/queries/queries";
import type { JobRow, JobRunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { explainStop } from "@/lib/model/cause";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { iso, spanText, zonedTime } from "@/lib/model/time";
import type { Policy } from "@/lib/policy/policy";
import type { Job } from "@/lib/policy/read-jobs";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { markIntervalMs, noteDowntime } from "@/lib/records/jobs/downtime";
import { awaiting, settleRun, stageRun } from "@/lib/records/jobs/outcome";
import { extension, prove } from "@/lib/records/jobs/proof";
import { processRows } from "@/lib/records/quarantine";

const RUNS_PER_WRITE = 100;

/** It reads the jobs' own rows and two partial indexes, so its cost does not grow with history. */
async function findDue(q: Queries, { jobs }: Policy, at: number, extra: number): Promise<(JobRunRow | JobRow)[]> {
  const isOver = ({ name, silent, dueAt }: JobRow): boolean =>
    !silent && dueAt !== null && dueAt + (jobs.get(name)?.graceMs ?? Infinity) <= at;
  const limit = RUNS_PER_WRITE + extra;
  return [
    ...(await q.stirredJobRuns(limit)),
    ...(await q.overdueJobRuns(at, limit)),
    ...(await q.jobs()).filter(isOver),
  ];
}

/** A run goes by its entry, because its name is the agent's text. */
function describe(row: JobRunRow | JobRow): string {
  return "job" in row ? `check the run of the job ${row.job} at audit entry ${row.seq}` : `check the job ${row.name}`;
}

async function raiseSilence(tx: Tx, row: JobRow, { name, agent, schedule, graceMs }: Job, at: number): Promise<void> {
  const dueAt = row.dueAt as number;
  const detail = `It was due at ${zonedTime(dueAt, schedule.timezone)}, and has not started within ${spanText(graceMs)}.`;
  appendAudit(tx, {
    type: "job.silent",
    actor: SYSTEM,
    at,
    data: { job: name, agent, dueAt: iso(dueAt), first: !row.alarmed },
    contents: { detail: sealText(detail) },
  });
  await tx.q.saveJob({ ...row, silent: 1, alarmed: 1 });
}

async function review(tx: Tx, row: JobRunRow, job: Job, at: number): Promise<void> {
  if (row.outcome === "waiting") {
    const run = await stageRun(tx, row);
    return settleRun(tx, row, run, await prove(tx.q, run, job), at);
  }
  const more = await extension(tx.q, row, job, at);
  if (more) return tx.q.saveJobRun({ ...row, ...(await awaiting(tx, more.pending)), deadlineAt: more.deadlineAt });
  const run = await stageRun(tx, row);
  const code = run.stopCode ?? run.haltCode;
  if (code !== null) {
    const { message } = explainStop({ code, rule: run.stopRule ?? run.haltRule ?? undefined });
    const problem = `The run did not finish after it was told: ${message}`;
    return settleRun(tx, { ...row, fault: code }, run, { status: "failed", problems: [problem] }, at);
  }
  const began = zonedTime(row.startedAt, job.schedule.timezone);
  const problems = [`The run began at ${began}, and has not finished within ${spanText(job.maxRuntimeMs)}.`];
  await settleRun(tx, row, run, { status: "hung", problems }, at);
}

/**
 * One round of the watch: notices silent jobs and hung runs, and judges the runs whose requests have ended.
 * `wasAway` says whether this node has not been watching: it has just started, slept, or lost its database.
 * It is asked inside the write, because the gap may lie within this very round.
 */
export async function watchJobs(gate: Gate, wasAway = (): boolean => false): Promise<void> {
  const { read } = gate.store;
  await gate.config.current();
  await gate.config.use(SYSTEM, async (config) => {
    const { policy } = config;
    if (policy.jobs.size === 0) return;
    const watch = (chosen: Set<string>, extra: number): Promise<void> =>
      gate.store.write(async (tx) => {
        if (isStale(tx, config)) throw new Stale();
        const at = gate.now();
        if (wasAway()) await noteDowntime(tx, policy, at);
        await tx.q.saveJobsSeenAt(at);
        for (const row of chosen.size > 0 ? await findDue(tx.q, policy, at, extra) : []) {
          if (!chosen.has(describe(row))) continue;
          if ("job" in row) await review(tx, row, policy.jobs.get(row.job) as Job, at);
          else await raiseSilence(tx, (await tx.q.job(row.name)) as JobRow, policy.jobs.get(row.name) as Job, at);
        }
      });
    if (gate.now() - ((await read.jobsSeenAt()) ?? 0) >= markIntervalMs(policy)) await watch(new Set(), 0);
    for (let more = true; more; ) {
      let skipped = 0;
      const tried = await processRows(gate, {
        find(extra) {
          skipped = extra;
          return findDue(read, policy, gate.now(), extra);
        },
        describe,
        run: (rows) => watch(new Set(rows.map(describe)), skipped),
      });
      more = tried.length >= RUNS_PER_WRITE;
    }
  });
}
