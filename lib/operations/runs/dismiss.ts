import * as z from "zod";
import { sealText } from "@/lib/model/chain";
import { agentName, note, parseInput, plain, runName } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { RunSummary } from "@/lib/model/types/run";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { countOverruled } from "@/lib/records/guards/stop";
import { watchAgain } from "@/lib/records/jobs/outcome";
import { liftStop } from "@/lib/records/runs/runs";
import { findRun, runSummary } from "@/lib/records/runs/views";

export const dismissalBody = z.strictObject({
  agent: agentName.optional(),
  upTo: z.preprocess(plain, z.int().min(1)).describe("The `entry` of the last finding that was shown."),
  note,
});

const dismissal = dismissalBody.extend({ run: runName });

/**
 * Calls a run's findings false alarms, up to the last one that the person was shown. Once none is left, the taint
 * ends, and so does a stop that they caused. Requests that are held already still need their decision.
 * The same text raises no alarm in the agent's later runs.
 */
export async function dismissFindings(gate: Gate, actor: Actor, input: unknown): Promise<RunSummary> {
  requireReviewer(actor);
  const { upTo, note, ...name } = parseInput(dismissal, input);
  const { policy } = await gate.config.current();
  return gate.store.write(async (tx) => {
    const run = await findRun(tx.q, actor, name);
    const dismissed = await tx.q.dismissFindings(run.key, upTo, actor.email);
    if (dismissed === 0) throw new Problem("wrong_status", "There is no such finding left to dismiss.");
    const at = gate.now();
    const data = { agent: run.agent, run: run.name, upTo, dismissed };
    appendAudit(tx, { type: "run.findings_dismissed", actor, at, data, contents: { note: sealText(note) } });
    countOverruled(tx, run.agent, "injection", dismissed);
    if ((await tx.q.findings(run.key, "open", 1)).length === 0) {
      tx.staged.runs.set(run.key, Object.assign(run, { taintedAt: null, taintRule: null }));
      if (run.stopCode === "injection") {
        liftStop(tx, run, { actor, at });
        await watchAgain(tx, policy, run, at);
      }
    }
    return runSummary(run, at);
  });
}
