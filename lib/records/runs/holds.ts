import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import type { RequestStep } from "@/lib/model/types/run";

/** A hold with one of these causes was an earlier policy's, and no guard's. */
const POLICY_CODES = ["rule", "default"];

/**
 * By `seq`, why requests that a rule allows were held for a person. A request's row has only its present cause, so
 * this reads the audit log.
 */
export async function readHolds(q: Queries, rows: RequestRow[]): Promise<Map<number, RequestStep["heldBy"]>> {
  const candidates = rows.filter(
    ({ effect, status, approved }) => effect === "allow" && (approved || status !== "completed"),
  );
  const holds = new Map<number, RequestStep["heldBy"]>();
  if (candidates.length === 0) return holds;
  const seqs = await q.entrySeqsOf(
    candidates.map(({ seq }) => seq),
    {},
    "oldest",
  );
  for (const { request, data } of await q.entriesAmong(seqs, { outcome: "pending_approval" }, "oldest")) {
    const { code, guard } = JSON.parse(data);
    if (!POLICY_CODES.includes(code) && !holds.has(request as number))
      holds.set(request as number, { code, rule: guard });
  }
  return holds;
}
