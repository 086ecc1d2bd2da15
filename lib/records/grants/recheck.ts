import type { BackedGrant } from "@/db/queries/grants";
import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { isStrict } from "@/lib/model/quorum";
import type { Judgement } from "@/lib/records/requests/rejudge";
import { answersFor } from "./cover";
import { sendBack } from "./end";
import { targetOf } from "./likeness";

function lapseOf(row: RequestRow, found: BackedGrant | undefined, judgement: Judgement, at: number): string | null {
  if (!found?.backed || found.grant.ending !== null) return "has been ended";
  const { grant } = found;
  // A call that began in time may be tried again.
  if (grant.expiresAt <= at && row.attempts === 0) return "has expired";
  const { config, ruling, holds } = judgement;
  if (!ruling) return null;
  const covers =
    holds &&
    answersFor(grant, holds) &&
    !ruling.needs.some(isStrict) &&
    grant.target === targetOf(config.policy, row.action);
  return covers ? null : "does not cover it under the present policy";
}

/**
 * Loads what it takes to check, just before each of these requests starts, that the grant which let it through still
 * does. If not, the check sends the request to a person and returns why.
 */
export async function loadGrantCheck(
  tx: Tx,
  rows: RequestRow[],
  at: number,
): Promise<(row: RequestRow, judgement: Judgement) => Problem | null> {
  const found = await tx.q.grantsById([...new Set(rows.flatMap((row) => row.grantId ?? []))]);
  const byId = new Map(found.map((backed) => [backed.grant.id, backed]));
  return (row, judgement) => {
    // A rule or a person has said yes since.
    if (row.effect === "allow" || row.approved) row.grantId = null;
    const lapse = row.grantId && lapseOf(row, byId.get(row.grantId), judgement, at);
    if (!lapse) return null;
    sendBack(tx, row, lapse, { actor: SYSTEM, at });
    return new Problem("wrong_status", `The grant that let the request through ${lapse}: a person must approve it.`);
  };
}
