import * as z from "zod";
import { agentName, note, parseInput, runName } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import type { RunSummary } from "@/lib/model/types/run";
import type { Gate } from "@/lib/records/gate";
import { countOverruled } from "@/lib/records/guards/stop";
import { watchAgain } from "@/lib/records/jobs/outcome";
import { isResumable, liftStop } from "@/lib/records/runs/runs";
import { findRun, requireStopAsShown, runSummary } from "@/lib/records/runs/views";

export const resumeBody = z.strictObject({ agent: agentName.optional(), note });

const resumption = resumeBody.extend({ run: runName, shown: shownValues });

/** Lets a stopped run go on, with the breaker counting anew. A taint stays until its findings are dismissed. */
export async function resumeRun(gate: Gate, actor: Actor, input: unknown): Promise<RunSummary> {
  requireReviewer(actor);
  const { note, shown, ...name } = parseInput(resumption, input);
  const { policy } = await gate.config.current();
  return gate.store.write(async (tx) => {
    const run = await findRun(tx.q, actor, name);
    if (run.stopCode === null)
      throw new Problem("wrong_status", "The run is not stopped, or not by a guard that a person can overrule.");
    requireStopAsShown(run, shown);
    if (!isResumable(run))
      throw new Problem("wrong_status", "The run has ended, so it cannot go on. The job's next start is a new run.");
    if (run.stopCode === "loop") countOverruled(tx, run.agent, "breaker");
    liftStop(tx, run, { actor, at: gate.now(), note });
    await watchAgain(tx, policy, run, gate.now());
    return runSummary(run, gate.now());
  });
}
