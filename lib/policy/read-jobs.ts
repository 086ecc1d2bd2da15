import { Invalid } from "@/lib/calls/invalid";
import { type Timetable, timetableOf } from "@/lib/guards/schedule";
import { agentName } from "@/lib/model/input";
import { HOUR, MINUTE, SECOND } from "@/lib/model/time";
import type { JobNotify, Schedule } from "@/lib/model/types/job";
import { choice, duration, embeddedSchema, flag, patterns, reading, section, text, timezone } from "./fields";
import { outputCompiler } from "./outputs";
import type { OutputCheck } from "./policy";
import type { Source } from "./source";

export interface Job {
  name: string;
  /** Matched without regard to case. */
  agent: string;
  description: string | null;
  schedule: Schedule;
  timetable: Timetable;
  graceMs: number;
  maxRuntimeMs: number;
  /** Action patterns, in lower case. */
  requires: string[];
  /** In place of the agent's own. */
  outputSchema: OutputCheck | null;
  notify: JobNotify;
  includeOutput: boolean;
}

const CRON = 'must be five fields as in a crontab, such as "0 7 * * *"';

function readCron(cron: string): string {
  // The library would take anything with a colon for a single date.
  if (!/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(cron.trim()) || cron.length > 500) throw new Invalid(CRON);
  let first: number | null;
  try {
    first = timetableOf({ cron, timezone: "UTC" }).after(0);
  } catch (error) {
    throw new Invalid(`${CRON}: ${(error as Error).message.replace(/^CronPattern: |\.$/g, "")}`);
  }
  if (first === null) throw new Invalid("names a date that never comes");
  return cron;
}

export function readJobs(source: Source, declared: Record<string, unknown>, policyZone: string): Map<string, Job> {
  const shape = jobShape();
  const jobs = new Map<string, Job>();
  for (const [name, value] of source.entriesIgnoringCase("jobs", declared, "job")) {
    const path = ["jobs", name];
    source.read(agentName, name, path);
    const job = source.read(shape, value ?? {}, path);
    if (!job) continue;
    const { cron, every: everyMs, timezone = policyZone } = job;
    if ((cron === undefined) === (everyMs === undefined)) {
      source.fault(path, 'must have either cron, such as "0 7 * * *", or every, such as 15m');
      continue;
    }
    const schedule = cron === undefined ? { everyMs: everyMs as number, timezone } : { cron, timezone };
    jobs.set(name, {
      name,
      agent: job.agent,
      description: job.description ?? null,
      schedule,
      timetable: timetableOf(schedule),
      graceMs: job.grace ?? 15 * MINUTE,
      maxRuntimeMs: job.maxRuntime ?? HOUR,
      requires: [...new Set(job.requires)],
      outputSchema: job.outputSchema ?? null,
      notify: job.notify ?? "digest",
      includeOutput: job.includeOutput ?? false,
    });
  }
  return jobs;
}

/** The keys of one job, also for the JSON Schema. Zod infers the type. */
export function jobShape() {
  return section({
    agent: text.pipe(agentName),
    cron: text.transform(reading(readCron)).optional(),
    every: duration("366d")
      .refine((ms) => ms >= SECOND, "must be 1s or more")
      .optional(),
    timezone: timezone.optional(),
    grace: duration("30d").optional(),
    maxRuntime: duration("30d").optional(),
    requires: patterns.optional(),
    outputSchema: embeddedSchema.transform(reading(outputCompiler())).optional(),
    notify: choice(["always", "digest", "failure"]).optional(),
    includeOutput: flag.optional(),
    description: text.optional(),
  });
}
