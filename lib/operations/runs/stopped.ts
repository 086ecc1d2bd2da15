import { explainStop } from "@/lib/model/cause";
import { requireReader } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { StoppedRun } from "@/lib/model/types/run";
import type { Gate } from "@/lib/records/gate";
import { findingViews } from "@/lib/records/guards/findings";
import type { Stop } from "@/lib/records/guards/stop";
import { storedStop } from "@/lib/records/runs/runs";
import { runSummary } from "@/lib/records/runs/views";

const RUNS_SHOWN = 100;

/** The stopped runs that nobody has resumed or closed, the latest first. */
export async function listStoppedRuns(gate: Gate, actor: Actor): Promise<StoppedRun[]> {
  requireReader(actor);
  const { read } = gate.store;
  const stopped: StoppedRun[] = [];
  for (const row of await read.stoppedRuns(RUNS_SHOWN)) {
    const cause = explainStop((await storedStop(read, row)) as Stop);
    const findings = await findingViews(read, row.key, "open");
    stopped.push({
      ...runSummary(row, gate.now()),
      cause,
      stopEntry: row.stopEntry,
      stoppedAt: iso(row.attentionAt as number),
      findings,
    });
  }
  return stopped;
}
