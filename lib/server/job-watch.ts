import { SECOND } from "@/lib/model/time";
import { watchJobs } from "@/lib/operations/jobs/watch";
import type { Gate } from "@/lib/records/gate";

export const WATCH_MS = 500;

/** A longer gap between two good rounds means that the machine slept, or the database was out of reach. */
const AWAY_MS = 10 * SECOND;

/** This node's rounds of the watch. The gap is taken on the wall clock, which alone goes on during a sleep. */
export function jobWatcher(gate: Gate): () => Promise<void> {
  let last = { at: 0, steps: gate.clock?.steps };
  return async () => {
    const round = { at: Date.now(), steps: gate.clock?.steps };
    // The gate's clock follows a step of the wall clock only later, and nobody has watched the time that it then skips.
    await watchJobs(gate, () => Date.now() - last.at > AWAY_MS || gate.clock?.steps !== last.steps);
    last = round;
  };
}
