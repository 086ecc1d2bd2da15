import type { Sum } from "@/db/queries/usage";
import { requireReader } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { JobState } from "@/lib/model/types/job";
import type { LimitUsage } from "@/lib/model/types/usage";
import type { Gate } from "@/lib/records/gate";
import { readJobStatuses } from "@/lib/records/jobs/states";
import { ALL_TIME } from "@/lib/records/usage/between";
import { foldForReader } from "@/lib/records/usage/fold";
import { limitsOf } from "@/lib/records/usage/limits";

export interface Readings {
  /** Of all time. */
  sums: Sum[];
  behind: number;
  limits: LimitUsage[];
  jobs: { name: string; state: JobState }[];
}

/** What a monitor is told beside the overview. All of it comes from the database, so every node says the same. */
export async function readMetrics(gate: Gate, actor: Actor): Promise<Readings> {
  requireReader(actor);
  const behind = await foldForReader(gate);
  return {
    behind,
    sums: await gate.store.read.usageSums(ALL_TIME),
    limits: await limitsOf(gate, await gate.config.current(), []),
    jobs: (await readJobStatuses(gate)).map(({ job, state }) => ({ name: job.name, state })),
  };
}
