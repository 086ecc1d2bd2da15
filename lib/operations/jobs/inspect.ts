import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { runKey } from "@/lib/model/runs";
import type { Actor } from "@/lib/model/types/identity";
import type { JobDetail, JobPage, JobRunView } from "@/lib/model/types/job";
import type { Gate } from "@/lib/records/gate";
import { type JobStatus, readJobStatuses } from "@/lib/records/jobs/states";
import { jobViews, pingUrlFor } from "@/lib/records/jobs/views";
import { isProvenByPing } from "@/lib/records/runs/finish";

/** The rest of an output is left to its run's page, which is built for megabytes. */
const SHOWN_LENGTH = 2000;
const PAGE_SIZE = 20;

const query = z.strictObject({
  q: z.string().trim().toLowerCase().max(64).default(""),
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, "must be the `next` of an earlier page")
    .default("0"),
});

function isTroubled({ state, row }: JobStatus): boolean {
  return state === "silent" || state === "stopped" || row.failedRun !== null;
}

async function content(q: Queries, entry: number | null | undefined, name: string): Promise<string | null> {
  return (entry != null && (await q.content(0, entry, name))) || null;
}

async function lastOutput(q: Queries, history: JobRunView[]): Promise<JobDetail["lastOutput"]> {
  const runs = await q.runsByKey(history.map(({ agent, run }) => runKey(agent, run)));
  const [last] = runs.sort((one, other) => (other.finishEntry ?? 0) - (one.finishEntry ?? 0));
  if (last?.finishEntry == null) return null;
  const json = (await content(q, last.finishEntry, "output")) ?? '""';
  const text: string = json.startsWith('"') ? JSON.parse(json) : json;
  return { agent: last.agent, run: last.name, text: text.slice(0, SHOWN_LENGTH), cut: text.length > SHOWN_LENGTH };
}

async function whyFailed(q: Queries, seq: number | null): Promise<Pick<JobDetail, "error" | "problems">> {
  const failed = seq === null ? undefined : await q.jobRunBySeq(seq);
  const [run] = failed ? await q.runsByKey([runKey(failed.agent, failed.run)]) : [];
  return {
    error: JSON.parse((await content(q, run?.finishEntry, "detail")) ?? "null"),
    problems: JSON.parse((await content(q, failed?.problemsEntry, "problems")) ?? "[]"),
  };
}

/** One page of the jobs whose name or agent contains `q`, with why each failed and what it last gave. */
export async function inspectJobs(gate: Gate, actor: Actor, input: unknown = {}): Promise<JobPage> {
  requireReader(actor);
  const { q: wanted, cursor } = parseInput(query, input);
  const q = gate.store.read;
  const { policy } = await gate.config.current();
  const found = (await readJobStatuses(gate))
    .filter(({ job }) => [job.name, job.agent].some((name) => name.toLowerCase().includes(wanted)))
    .sort((one, other) => Number(isTroubled(other)) - Number(isTroubled(one)));
  // Jobs may have left the policy since the cursor was made.
  const offset = Number(cursor) < found.length ? Number(cursor) : 0;
  const shown = found.slice(offset, offset + PAGE_SIZE);
  const items: JobDetail[] = [];
  for (const [index, view] of (await jobViews(gate, shown)).entries()) {
    const { job, row, dryRun } = shown[index] as JobStatus;
    items.push({
      ...view,
      pingUrl: pingUrlFor(gate, actor, row),
      provenByPing: isProvenByPing(policy, job),
      dryRun,
      ...(await whyFailed(q, row.failedRun)),
      lastOutput: await lastOutput(q, view.history),
    });
  }
  const next = offset + PAGE_SIZE < found.length ? String(offset + PAGE_SIZE) : null;
  return { items, offset, total: found.length, next };
}
