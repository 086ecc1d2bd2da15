import { confirmation } from "@/lib/model/erasure";
import { parseInput, runOf } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { requireAsShown, shownValues } from "@/lib/model/shown";
import type { RunErasure } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { eraseRuns } from "@/lib/records/erasure/runs";
import { scrub } from "@/lib/records/erasure/scrub";
import type { Gate } from "@/lib/records/gate";
import { findRun } from "@/lib/records/runs/views";

const runErasure = runOf.extend({ confirm: confirmation, shown: shownValues });

export const runErasureBody = runErasure.omit({ run: true, shown: true });

/** Deletes all that a run has reported. Its requests keep their contents. Asked again, it deletes what is left. */
export async function eraseRun(gate: Gate, actor: Actor, input: unknown): Promise<RunErasure> {
  requireAdmin(actor);
  const { shown, ...name } = parseInput(runErasure, input);
  const row = await findRun(gate.store.read, actor, name);
  requireAsShown(shown, { steps: [row.steps, "The run has reported more steps meanwhile."] });
  const contents = await eraseRuns(gate, actor, [row]);
  return { agent: row.agent, run: row.name, contents, requests: row.requests, lingers: !(await scrub(gate)) };
}
