import type { Queries } from "@/db/queries/queries";
import { requireReader } from "@/lib/model/permissions";
import { runKey } from "@/lib/model/runs";
import type { Actor } from "@/lib/model/types/identity";
import type { JobDetail, JobRunView } from "@/lib/model/types/job";
import type { Gate } from "@/lib/records/gate";
import { type JobStatus, readJobStatuses } from "@/lib/records/jobs/states";
import { jobViews, pingUrlFor } from "@/lib/records/jobs/views";
import { isProvenByPing } from "@/lib/records/runs/finish";

/** The rest of an output is left to its run's page, which is built for megabytes. */
const SHOWN_LENGTH = 2000;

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

/** Every job, with why it failed and what it last gave. */
export async function inspectJobs(gate: Gate, actor: Actor): Promise<JobDetail[]> {
  requireReader(actor);
  const q = gate.store.read;
  const { policy } = await gate.config.current();
  const shown = await readJobStatuses(gate);
  const items: JobDetail[] = [];
  for (const [index, view] of (await jobViews(gate, shown)).entries()) {
    const { job, row } = shown[index] as JobStatus;
    items.push({
      ...view,
      pingUrl: pingUrlFor(gate, actor, row),
      provenByPing: isProvenByPing(policy, job),
      ...(await whyFailed(q, row.failedRun)),
      lastOutput: await lastOutput(q, view.history),
    });
  }
  return items;
}
