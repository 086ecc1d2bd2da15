import * as z from "zod";
import type { RequestRow } from "@/db/rows";
import { claimToken, parseInput } from "@/lib/model/input";
import { requireAgent } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { answer } from "@/lib/records/requests/answer";
import { startAttempt } from "@/lib/records/requests/attempts";
import { findRequest, load } from "@/lib/records/requests/load";
import { loadReadiness } from "@/lib/records/requests/readiness";
import { judgedRow, rejudge } from "@/lib/records/requests/rejudge";

export const claimBody = z.strictObject({
  claim: claimToken,
  digest: z.string(),
  edited: z.boolean().nullish().describe("Says that the agent will run the edited payload, and not its own."),
});

const EDITED =
  'A reviewer edited the payload. Do not run your original, and do not send it again. To run the edit, take the request\'s "payload" and claim it with "edited": true.';

function refusal(row: RequestRow, owner: string): Problem | null {
  if (row.connector !== null) return new Problem("wrong_status", "Holdpoint runs this action itself. Do not run it.");
  if (row.status === "approved") return null;
  if (row.owner !== null && row.owner !== owner)
    return new Problem("already_claimed", "Another claim has won. Do not run it.");
  return new Problem(
    row.status === "expired" ? "expired" : "wrong_status",
    `The request is ${row.status}. Do not run it.`,
  );
}

/** Gives one claim the right to run an approved action. The winner may ask again, in case the answer was lost. */
export async function claimRequest(gate: Gate, actor: Actor, input: { id: string }): Promise<RequestView> {
  requireAgent(actor);
  const { id, ...body } = input;
  const { claim, digest, edited } = parseInput(claimBody, body);
  const owner = sha256(claim);
  const claimed = await gate.config.use(actor, async (config) => {
    const seen = await findRequest(gate.store.read, actor, id);
    const isRepeat = seen.status === "executing" && seen.owner === owner;
    const refused = isRepeat ? null : refusal(seen, owner);
    if (refused) throw refused;
    if (digest !== seen.digest)
      throw new Problem("stale_digest", "The digest is not that of the approved request. Do not run it.");
    // Not a 409, on which clients wait and claim again.
    if (seen.original !== null && !edited) throw new Problem("edit_not_acknowledged", EDITED);
    if (isRepeat) return seen;
    const judgement = await rejudge(gate, config, await load(gate.store.read, seen), gate.now());
    return gate.store.write<RequestRow>(async (tx) => {
      const row = await judgedRow(tx, judgement);
      const at = gate.now();
      const check = await loadReadiness(tx, [{ row, judgement }], at);
      const stop = check(row, judgement);
      if (stop) return stop;
      startAttempt(tx, row, { actor, owner, at, leaseMs: config.policy.action(row.action).reportWithinMs });
      return row;
    });
  });
  return answer(gate, actor, claimed);
}
