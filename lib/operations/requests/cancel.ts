import * as z from "zod";
import { attemptsShown, parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { isWaiting } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { hasUnseenAttempt, triedAgain } from "@/lib/records/requests/decisions";
import { findRequest } from "@/lib/records/requests/load";
import { transition } from "@/lib/records/requests/transition";

const withdrawal = z.strictObject({ shown: z.strictObject({ attempts: attemptsShown }).optional() });

/** Withdraws a request that has not started. Cancelling it again changes nothing. */
export async function cancelRequest(
  gate: Gate,
  actor: Actor,
  { id, ...body }: { id: string },
  caller?: Caller,
): Promise<RequestView> {
  if (actor.kind !== "agent") requireReviewer(actor);
  const { shown } = parseInput(withdrawal, body);
  const cancelled = await gate.store.write(async (tx) => {
    const row = await findRequest(tx.q, actor, id);
    if (row.status === "cancelled") return row;
    if (!isWaiting(row.status))
      throw new Problem("wrong_status", `The request cannot be cancelled: it is ${row.status}.`);
    if (hasUnseenAttempt(row, shown?.attempts)) throw await triedAgain(tx.q, row);
    transition(tx, row, { status: "cancelled", code: "cancelled", actor, at: gate.now() });
    return row;
  });
  return answer(gate, actor, cancelled, caller);
}
