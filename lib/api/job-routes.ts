import * as z from "zod";
import type { JobRunView, ListedJob } from "@/lib/model/types/job";
import { listJobs } from "@/lib/operations/jobs/list";
import { NO_QUERY, type Route } from "./route";

const time = z.iso.datetime();

const jobRun = z.object({
  agent: z.string(),
  run: z.string(),
  outcome: z.enum([
    "running",
    "stopped",
    "waiting",
    "succeeded",
    "failed",
    "invalid_output",
    "unproven",
    "hung",
    "lost",
  ]),
  startedAt: time,
  endedAt: time.nullable(),
  tokens: z.int().nullable().describe("Null when the run reported no usage."),
  exitCode: z.int().nullable(),
  failure: z.enum(["passing", "lasting"]).nullable(),
  fault: z.string().nullable(),
  attempts: z.int().nullable(),
} satisfies Record<keyof JobRunView, z.ZodType>);

const job = z.object({
  name: z.string(),
  agent: z.string(),
  description: z.string().nullable(),
  state: z.enum(["new", "ok", "running", "stopped", "dry_run", "late", "silent", "failed"]),
  waiting: z.boolean().describe("One of its runs waits for a request to be decided or carried out."),
  schedule: z.object({ cron: z.string().optional(), everyMs: z.int().optional(), timezone: z.string() }),
  graceMs: z.int(),
  maxRuntimeMs: z.int(),
  requires: z.array(z.string()),
  notify: z.enum(["always", "digest", "failure"]),
  nextAt: time.nullable(),
  missedAt: time.nullable(),
  lastSuccessAt: time.nullable(),
  failedRun: jobRun.nullable(),
  history: z.array(jobRun),
  tokens: z.int().nullable().describe("Of the last seven days; null when no run reported any usage."),
  tokenShare: z.number().nullable(),
  pingUrl: z.string().nullable().describe("A credential. Null for auditors."),
} satisfies Record<keyof ListedJob, z.ZodType>);

export const JOBS_ANSWER = z.object({ items: z.array(job) });

export const JOB_ROUTES: Route[] = [
  {
    method: "GET",
    path: "/jobs",
    name: "listJobs",
    summary: "List the policy's jobs, and how each one stands (people)",
    query: NO_QUERY,
    answers: "jobs",
    handle: async ({ gate, actor }) => ({ view: await listJobs(gate, actor) }),
  },
];
