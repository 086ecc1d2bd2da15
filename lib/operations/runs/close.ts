import { parseInput, runOf } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { shownValues } from "@/lib/model/shown";
import { isWaiting, STATUSES } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { RunSummary } from "@/lib/model/types/run";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { transition } from "@/lib/records/requests/transition";
import { findRun, requireStopAsShown, runSummary } from "@/lib/records/runs/views";

const closing = runOf.extend({ shown: shownValues });

/** Agrees with the guard: the run stays stopped, its waiting requests are cancelled, and it leaves Needs attention. */
export async function closeRun(gate: Gate, actor: Actor, input: unknown): Promise<RunSummary> {
  requireReviewer(actor);
  const { shown, ...name } = parseInput(closing, input);
  return gate.store.write(async (tx) => {
    const run = await findRun(tx.q, actor, name);
    if (run.attentionAt === null) throw new Problem("wrong_status", "The run is not stopped, or is closed already.");
    requireStopAsShown(run, shown);
    const at = gate.now();
    tx.staged.runs.set(run.key, Object.assign(run, { attentionAt: null }));
    const where = { agent: run.agent, run: run.name };
    appendAudit(tx, { type: "run.closed", actor, at, data: { ...where } });
    const waiting = await tx.q.requests(
      { ...where, statuses: STATUSES.filter(isWaiting) },
      "oldest",
      Number.MAX_SAFE_INTEGER,
    );
    for (const row of waiting) transition(tx, row, { status: "cancelled", code: "cancelled", actor, at });
    return runSummary(run, at);
  });
}
