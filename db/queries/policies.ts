import { desc, lt } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { Row } from "@/db/rows";
import { when } from "./statement";

const seqsOf = (rows: { seq: number }[]): number[] => rows.map(({ seq }) => seq);

/** The policy's history, and the requests that a draft is tried on. All come newest first, straight from an index. */
export function policyQueries({ db, tables }: Connection) {
  const { policies, requests, decisions } = tables;
  return {
    policyVersions: async (before: number | undefined, limit: number): Promise<Omit<Row<"policies">, "text">[]> =>
      db
        .select({ version: policies.version, appliedBy: policies.appliedBy, appliedAt: policies.appliedAt })
        .from(policies)
        .where(when(before, (version) => lt(policies.version, version)))
        .orderBy(desc(policies.version))
        .limit(limit),
    newestSeqs: async (limit: number): Promise<number[]> =>
      seqsOf(await db.select({ seq: requests.seq }).from(requests).orderBy(desc(requests.seq)).limit(limit)),
    /** A request is there once for each decision on it. */
    newestDecidedSeqs: async (limit: number): Promise<number[]> =>
      seqsOf(await db.select({ seq: decisions.request }).from(decisions).orderBy(desc(decisions.request)).limit(limit)),
  };
}
