import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { isPayloadErased } from "@/lib/model/erasure";
import { attemptsShown, note, parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { isInDoubt } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView, Resolution } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { loadSuccessors, recordDecision, resolutionsFor, triedAgain } from "@/lib/records/requests/decisions";
import { findRequest } from "@/lib/records/requests/load";

export const resolutionBody = z.strictObject({
  resolution: z.enum(["ran", "did_not_run", "retry"]),
  attempts: attemptsShown,
  note,
});

async function requirePossible(q: Queries, row: RequestRow, resolution: Resolution): Promise<void> {
  const possible = resolutionsFor(row);
  if (possible.includes(resolution)) return;
  if (isPayloadErased(row))
    throw new Problem("wrong_status", "There is nothing to settle or retry: the request's payload was erased.");
  if (possible.length === 0) {
    const last = (await q.decisionsOf([row.seq])).at(-1);
    const settled = row.code === "resolved" && last ? `, and ${last.person} has settled it` : "";
    throw new Problem("wrong_status", `There is nothing to settle: the request is ${row.status}${settled}.`);
  }
  if (resolution === "did_not_run")
    throw new Problem("wrong_status", "The request cannot be marked as not run, because it reached some recipients.");
  const why = row.status === "unverified" ? "it ran" : "only the agent can run it";
  throw new Problem("wrong_status", `The request cannot be retried, because ${why}.`);
}

/**
 * A caller who leaves `attempts` out may be repeating an answer, or may not know of someone else's retry. That is
 * refused where it could make a write run twice: the request was retried before, and may have run.
 */
async function requireKnownOutcome(q: Queries, row: RequestRow, resolution: Resolution): Promise<void> {
  const isHarmless = resolution === "ran" || row.readOnly || (resolution === "retry" && row.idempotent);
  if (isHarmless || !isInDoubt(row.status)) return;
  if (!(await q.decisionsOf([row.seq])).some(({ decision }) => decision === "retry")) return;
  throw new Problem(
    "stale_view",
    `The request was retried before, and may have run. Read it again, then send its "attempts" with the resolution.`,
  );
}

/** Settles a request that failed, is unknown or is unverified. A retry counts as that person's approval. */
export async function resolveRequest(
  gate: Gate,
  actor: Actor,
  input: { id: string },
  caller?: Caller,
): Promise<RequestView> {
  requireReviewer(actor);
  const { id, ...body } = input;
  const { resolution, attempts, note } = parseInput(resolutionBody, body);
  const resolved = await gate.store.write(async (tx) => {
    const row = await findRequest(tx.q, actor, id);
    if ((attempts ?? row.attempts) !== row.attempts) throw await triedAgain(tx.q, row);
    await requirePossible(tx.q, row, resolution);
    if (attempts === undefined) await requireKnownOutcome(tx.q, row, resolution);
    const other = resolution === "retry" && (await loadSuccessors(tx, [row]))(row);
    if (other)
      throw new Problem(
        "wrong_status",
        `A retry would run it twice: the equal request ${other.id} is ${other.status}.`,
      );
    const deciders = await tx.q.decidersAmong([actor.email]);
    recordDecision(tx, row, { decision: resolution, actor, deciders, at: gate.now(), note });
    return row;
  });
  return answer(gate, actor, resolved, caller);
}
