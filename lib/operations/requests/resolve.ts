import * as z from "zod";
import { isPayloadErased } from "@/lib/model/erasure";
import { note, parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { loadSuccessors, recordDecision, resolutionsFor } from "@/lib/records/requests/decisions";
import { findRequest } from "@/lib/records/requests/load";

export const resolutionBody = z.strictObject({ resolution: z.enum(["ran", "did_not_run", "retry"]), note });

/** Settles a request that failed, is unknown or is unverified. A retry counts as that person's approval. */
export async function resolveRequest(
  gate: Gate,
  actor: Actor,
  input: { id: string },
  caller?: Caller,
): Promise<RequestView> {
  requireReviewer(actor);
  const { id, ...body } = input;
  const { resolution, note } = parseInput(resolutionBody, body);
  const resolved = await gate.store.write(async (tx) => {
    const row = await findRequest(tx.q, actor, id);
    const possible = resolutionsFor(row);
    if (isPayloadErased(row))
      throw new Problem("wrong_status", "There is nothing to settle or retry: the request's payload was erased.");
    if (possible.length === 0)
      throw new Problem(
        "wrong_status",
        `There is nothing to settle: the request is ${row.status}${row.code === "resolved" ? " and settled" : ""}.`,
      );
    if (!possible.includes(resolution)) {
      const why = row.status === "unverified" ? "it ran" : "only the agent can run it";
      throw new Problem("wrong_status", `The request cannot be retried, because ${why}.`);
    }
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
