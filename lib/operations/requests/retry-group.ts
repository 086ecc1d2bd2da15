import * as z from "zod";
import { parseInput, printable } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { requireAsShown, shownValues } from "@/lib/model/shown";
import { isInDoubt, isOpen } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { loadSuccessors, recordDecision } from "@/lib/records/requests/decisions";
import { Equals } from "@/lib/records/requests/equals";

const groupBody = z.strictObject({
  connector: printable(128),
  fault: printable(128),
  upTo: z.int().min(0),
  shown: shownValues,
});

/**
 * Retries the `failed` requests of one connector and fault, up to the newest that the person was shown. Of equal
 * ones only the oldest runs, and none if another has run since or still may; the rest are settled as not run.
 */
export async function retryGroup(
  gate: Gate,
  actor: Actor,
  input: unknown,
): Promise<{ retried: number; skipped: number }> {
  requireReviewer(actor);
  const { shown, ...named } = parseInput(groupBody, input);
  const group = { ...named, status: "failed" } as const;
  // One unit, so that a retry that fails again at once cannot make room for its equal.
  return gate.store.write(async (tx) => {
    const rows = await tx.q.attentionRequests(group, Number.MAX_SAFE_INTEGER);
    const lastEntry = rows.reduce((last, row) => Math.max(last, row.entry), 0);
    requireAsShown(shown, {
      group: [{ count: rows.length, lastEntry }, "Some of these requests have been retried or settled meanwhile."],
    });
    const equals = await Equals.load(
      tx,
      rows.map((row) => row.fingerprint),
    );
    const successorOf = await loadSuccessors(tx, rows);
    const at = gate.now();
    let retried = 0;
    for (const row of rows) {
      const other = successorOf(row) ?? equals.newest(row.fingerprint, (status) => isOpen(status) || isInDoubt(status));
      if (other) {
        row.related = other.id;
        recordDecision(tx, row, {
          decision: "did_not_run",
          actor,
          at,
          detail: `The equal request ${other.id} stands in for it.`,
        });
      } else {
        recordDecision(tx, row, { decision: "retry", actor, at, unseen: true });
        equals.add(row);
        retried++;
      }
    }
    return { retried, skipped: rows.length - retried };
  });
}
