import { and, asc, count, desc, eq, inArray, isNotNull, isNull, lte, max, ne, not, or, sql } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import { LIVE_JOB_RUN } from "@/db/job-tables";
import type { JobRow, JobRunRow } from "@/db/rows";
import type { JobOutcome } from "@/lib/model/types/job";
import type { Status } from "@/lib/model/types/request";
import { slot, statement } from "./statement";

interface RunName {
  agent: string;
  run: string;
}

export type LiveJobRunRow = JobRunRow & { outcome: JobOutcome };

/** A run's requests of one action and status. `seq` is the newest of them. */
export interface RequestGroup {
  actionKey: string;
  status: Status;
  seq: number;
  updatedAt: number;
}

export function jobQueries({ db, tables, insert }: Connection) {
  const { jobs, jobRuns, jobWatch, requests, steps } = tables;
  const active = statement(() => db.select().from(jobs).where(eq(jobs.active, 1)).orderBy(asc(jobs.name)));
  const alarmed = statement(() =>
    db
      .select({ count: count() })
      .from(jobs)
      .where(and(eq(jobs.active, 1), or(eq(jobs.silent, 1), isNotNull(jobs.failedRun)))),
  );
  const watch = statement(() => db.select().from(jobWatch));
  const overdue = statement(() =>
    db
      .select()
      .from(jobRuns)
      .where(lte(jobRuns.deadlineAt, slot("now")))
      .orderBy(asc(jobRuns.deadlineAt))
      .limit(slot("limit")),
  );
  // As a subquery it is a look-up for each waiting run; as a join, the engine may choose to scan the requests.
  const entryNow = db.select({ entry: requests.entry }).from(requests).where(eq(requests.seq, jobRuns.awaits));
  const stirred = statement(() =>
    db
      .select()
      .from(jobRuns)
      .where(and(isNotNull(jobRuns.awaits), ne(jobRuns.awaitsEntry, sql`${entryNow}`)))
      .orderBy(asc(jobRuns.awaits))
      .limit(slot("limit")),
  );
  const history = statement(() =>
    db
      .select()
      .from(jobRuns)
      .where(and(eq(jobRuns.job, slot("job")), LIVE_JOB_RUN))
      .orderBy(desc(jobRuns.seq))
      .limit(slot("limit")),
  );
  const newestOpen = db
    .select({ seq: max(jobRuns.seq) })
    .from(jobRuns)
    .where(and(isNull(jobRuns.endedAt), LIVE_JOB_RUN))
    .groupBy(jobRuns.job);

  async function requestGroups({ agent, run }: RunName, which: ReturnType<typeof and>): Promise<RequestGroup[]> {
    const { actionKey, status } = requests;
    const [seq, updatedAt] = [max(requests.seq).mapWith(Number), max(requests.updatedAt).mapWith(Number)];
    return (
      db
        .select({ actionKey, status, seq, updatedAt })
        .from(requests)
        // As an expression the agent only filters, so that the run's index is the one that is used.
        .where(and(eq(requests.run, run), sql`${requests.agent} || '' = ${agent}`, which))
        .groupBy(actionKey, status)
    );
  }

  return {
    /** Those that the policy names. */
    jobs: (): Promise<JobRow[]> => active(),
    job: async (name: string): Promise<JobRow | undefined> =>
      (await db.select().from(jobs).where(eq(jobs.name, name)))[0],
    jobByPingToken: async (token: string): Promise<JobRow | undefined> =>
      (await db.select().from(jobs).where(eq(jobs.pingToken, token)))[0],
    saveJob: (row: JobRow): Promise<void> => insert("jobs", [row], replacing(tables, "jobs", "name")),
    alarmedJobCount: async (): Promise<number> => (await alarmed())[0]?.count ?? 0,

    jobsSeenAt: async (): Promise<number | undefined> => (await watch())[0]?.seenAt,
    saveJobsSeenAt: (seenAt: number): Promise<void> =>
      insert("jobWatch", [{ id: 1, seenAt }], replacing(tables, "jobWatch", "id")),
    deleteJobsSeenAt: async (): Promise<void> => void (await db.delete(jobWatch)),

    async jobRun({ agent, run }: RunName): Promise<JobRunRow | undefined> {
      const named = and(eq(jobRuns.run, run), eq(jobRuns.agent, agent));
      return (await db.select().from(jobRuns).where(named))[0];
    },
    jobRunBySeq: async (seq: number): Promise<JobRunRow | undefined> =>
      (await db.select().from(jobRuns).where(eq(jobRuns.seq, seq)))[0],
    saveJobRun: (row: JobRunRow): Promise<void> =>
      insert("jobRuns", [row], replacing(tables, "jobRuns", "seq", ["job", "agent", "run", "started_at"])),
    /** Newest first, without dry runs. */
    jobHistory: (job: string, limit: number) => history({ job, limit }) as Promise<LiveJobRunRow[]>,
    /** Running or waiting, newest first. */
    openJobRuns: async (job: string, limit: number, mode: "live" | "dry" = "live"): Promise<JobRunRow[]> =>
      db
        .select()
        .from(jobRuns)
        .where(and(eq(jobRuns.job, job), isNull(jobRuns.endedAt), mode === "live" ? LIVE_JOB_RUN : not(LIVE_JOB_RUN)))
        .orderBy(desc(jobRuns.seq))
        .limit(limit),
    /** One for each job that has a live run open. */
    newestOpenJobRuns: async (): Promise<JobRunRow[]> =>
      db.select().from(jobRuns).where(inArray(jobRuns.seq, newestOpen)),
    overdueJobRuns: (now: number, limit: number): Promise<JobRunRow[]> => overdue({ now, limit }),
    /** Those whose awaited request has changed. */
    stirredJobRuns: (limit: number): Promise<JobRunRow[]> => stirred({ limit }),

    liveRequestGroups: (name: RunName): Promise<RequestGroup[]> => requestGroups(name, eq(requests.dryRun, 0)),
    /** Those that were put before a person. */
    heldRequestGroups: (name: RunName): Promise<RequestGroup[]> =>
      requestGroups(
        name,
        or(
          eq(requests.approved, 1),
          inArray(requests.status, ["pending_approval", "expired", "cancelled"]),
          eq(requests.code, "decision"),
        ),
      ),
    /** How many of the run's writes really ran, or may have. */
    async liveWriteCount({ agent, run }: RunName): Promise<number> {
      const started = inArray(sql`${requests.status} || ''`, [
        "executing",
        "completed",
        "outcome_unknown",
        "unverified",
      ]);
      const writes = and(eq(requests.run, run), sql`${requests.agent} || '' = ${agent}`, eq(requests.readOnly, 0));
      return (await db.select({ count: count() }).from(requests).where(and(writes, started)))[0]?.count ?? 0;
    },
    async hasUsage({ agent, run }: RunName): Promise<boolean> {
      const reported = and(eq(steps.run, run), eq(steps.agent, agent), isNotNull(steps.model));
      return (await db.select({ entry: steps.entry }).from(steps).where(reported).limit(1)).length > 0;
    },
  };
}
