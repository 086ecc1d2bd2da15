import { isNotNull, isNull, sql } from "drizzle-orm";
import type { FailureKind, JobOutcome } from "@/lib/model/types/job";
import type { Bit, Dialect } from "./dialect";

/** The condition of the index of a job's history, which a query must repeat. */
export const LIVE_JOB_RUN = sql`outcome <> 'dry_run'`;

/** What is remembered of the policy's jobs. */
export function defineJobTables({ table, index, uniqueIndex, text, int }: Dialect) {
  return {
    jobs: table(
      "jobs",
      {
        name: text("name").primaryKey(),
        /** The policy names it. The row outlives that, so that a job that comes back keeps its ping URL. */
        active: int("active").$type<Bit>().notNull(),
        /** As JSON: the one that `dueAt` was worked out from. */
        schedule: text("schedule").notNull(),
        /** The earliest expected start that has not come. Null when the schedule has no more. */
        dueAt: int("due_at"),
        silent: int("silent").$type<Bit>().notNull(),
        /** It has failed or been silent, and has not recovered. */
        alarmed: int("alarmed").$type<Bit>().notNull(),
        /** The `seq` of the newest run that has failed since the last success, and when the latest failure came. */
        failedRun: int("failed_run"),
        failedAt: int("failed_at"),
        succeededAt: int("succeeded_at"),
        pingToken: text("ping_token").notNull(),
        /** When its allowance of pings is whole again. */
        pingsRestAt: int("pings_rest_at").notNull(),
      },
      (t) => [uniqueIndex("jobs_ping").on(t.pingToken)],
    ),

    /** The runs of jobs, with their outcomes. One that starts as a dry run is here for its usage, and is never judged. */
    jobRuns: table(
      "job_runs",
      {
        /** The `seq` of the entry that made it a job's run. */
        seq: int("seq").primaryKey(),
        job: text("job").notNull(),
        agent: text("agent").notNull(),
        run: text("run").notNull(),
        startedAt: int("started_at").notNull(),
        /** Null while it is running or waiting. */
        endedAt: int("ended_at"),
        outcome: text("outcome").$type<JobOutcome | "dry_run">().notNull(),
        /** When it counts as hung. */
        deadlineAt: int("deadline_at"),
        /** The `seq` of a request that it waits for, and that request's `entry` when it was last looked at. */
        awaits: int("awaits"),
        awaitsEntry: int("awaits_entry"),
        /** The entry whose `problems` go with its outcome. */
        problemsEntry: int("problems_entry"),
        /** Null when it reported no usage. */
        tokens: int("tokens"),
        outputHash: text("output_hash"),
        exitCode: int("exit_code"),
        failure: text("failure").$type<FailureKind>(),
        fault: text("fault"),
        attempts: int("attempts"),
      },
      (t) => [
        uniqueIndex("job_runs_run").on(t.run, t.agent),
        index("job_runs_history").on(t.job, t.seq).where(LIVE_JOB_RUN),
        index("job_runs_started").on(t.startedAt),
        index("job_runs_open").on(t.job, t.seq).where(isNull(t.endedAt)),
        index("job_runs_deadline").on(t.deadlineAt).where(isNotNull(t.deadlineAt)),
        index("job_runs_awaits").on(t.awaits).where(isNotNull(t.awaits)),
      ],
    ),

    /** One row while there are jobs: when some node last watched them. */
    jobWatch: table("job_watch", {
      id: int("id").primaryKey(),
      seenAt: int("seen_at").notNull(),
    }),
  };
}
