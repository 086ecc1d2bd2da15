import { setImmediate as letOthersRun } from "node:timers/promises";
import type { AuditRow, RunRow } from "@/db/rows";
import { PARTS } from "@/lib/model/erasure";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { erase, isReport, slicesToErase } from "./erase";

const ENTRIES_PER_READ = 500;

/** Erases these entries of runs and jobs. Returns how many contents were deleted. */
export async function eraseReports(gate: Gate, actor: Actor, entries: AuditRow[]): Promise<number> {
  let contents = 0;
  for (const reports of slicesToErase(entries))
    contents += (await erase(gate, { requests: [], reports, parts: PARTS, actor })).contents;
  return contents;
}

/**
 * Erases all that these runs have reported so far, but not their requests. No index lists a run's entries, so the log
 * is read once for each agent. Returns how many contents were deleted.
 */
export async function eraseRuns(gate: Gate, actor: Actor, runs: RunRow[]): Promise<number> {
  const q = gate.store.read;
  const { seq: end } = await q.state();
  let contents = 0;
  for (const agent of new Set(runs.map(({ agent }) => agent))) {
    const own = runs.filter((run) => run.agent === agent);
    const names = new Set(own.map(({ name }) => name));
    const first = own.reduce((least, { seq }) => Math.min(least, seq), end);
    for (let after = first - 1; after < end; after += ENTRIES_PER_READ) {
      const entries = await q.looseEntriesOf(agent, after, after + ENTRIES_PER_READ);
      const reports = entries.filter((entry) => isReport(entry) && names.has(JSON.parse(entry.data).run));
      contents += await eraseReports(gate, actor, reports);
      await letOthersRun();
    }
  }
  return contents;
}
