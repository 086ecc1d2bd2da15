import { requireReader } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { ListedJob } from "@/lib/model/types/job";
import type { Gate } from "@/lib/records/gate";
import { type JobStatus, readJobStatuses } from "@/lib/records/jobs/states";
import { jobViews, pingUrlFor } from "@/lib/records/jobs/views";

export async function listJobs(gate: Gate, actor: Actor): Promise<{ items: ListedJob[] }> {
  requireReader(actor);
  const statuses = await readJobStatuses(gate);
  const views = await jobViews(gate, statuses);
  const pingUrlAt = (index: number): string | null => pingUrlFor(gate, actor, (statuses[index] as JobStatus).row);
  return { items: views.map((view, index) => ({ ...view, pingUrl: pingUrlAt(index) })) };
}
