import { and, between, count, countDistinct, desc, eq, inArray, isNull, lt, or } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { AuditRow, Row } from "@/db/rows";
import { isInDoubt, isOpen, STATUSES } from "@/lib/model/status";
import { when } from "./statement";

const ENDED = STATUSES.filter((status) => !isOpen(status) && !isInDoubt(status));

/** Audit entries, both ends included. */
interface Slice {
  first: number;
  last: number;
}

const seqsOf = (rows: { seq: number }[]): number[] => rows.map(({ seq }) => seq);

/** The policy's history, and the requests that a draft is tried on. All come newest first, straight from an index. */
export function policyQueries({ db, tables }: Connection) {
  const { policies, requests, decisions, contents, audit } = tables;
  return {
    policyVersions: async (before: number | undefined, limit: number): Promise<Omit<Row<"policies">, "text">[]> =>
      db
        .select({ version: policies.version, appliedBy: policies.appliedBy, appliedAt: policies.appliedAt })
        .from(policies)
        .where(when(before, (version) => lt(policies.version, version)))
        .orderBy(desc(policies.version))
        .limit(limit),
    /** The text of the latest version that this actor applied. */
    async newestPolicyBy(actor: string): Promise<string | undefined> {
      const rows = db.select({ text: policies.text }).from(policies).where(eq(policies.appliedBy, actor));
      return (await rows.orderBy(desc(policies.version)).limit(1))[0]?.text;
    },
    /** The different actions among the newest requests, in lower case. */
    async recentActions(limit: number): Promise<string[]> {
      const actions = db.select({ action: requests.actionKey }).from(requests);
      const recent = actions.orderBy(desc(requests.seq)).limit(limit).as("recent");
      return (await db.selectDistinct({ action: recent.action }).from(recent)).map(({ action }) => action);
    },
    /** Of the requests in the slice that are settled, the contents whose request ended before `dueBefore(name)`. */
    async countEndedContents(
      { first, last }: Slice,
      dueBefore: (name: string) => number,
    ): Promise<{ contents: number; requests: number }> {
      const inSlice = between(contents.request, first, last);
      const names = await db.selectDistinct({ name: contents.name }).from(contents).where(inSlice);
      const isDue = or(...names.map(({ name }) => and(eq(contents.name, name), lt(requests.entry, dueBefore(name)))));
      const [counts] = await db
        .select({ contents: count(), requests: countDistinct(contents.request) })
        .from(contents)
        .innerJoin(requests, eq(requests.seq, contents.request))
        .where(and(inSlice, isDue, inArray(requests.status, ENDED), isNull(requests.attention)));
      return counts ?? { contents: 0, requests: 0 };
    },
    /** The contents of the slice's entries that are about no request. */
    looseContents: async ({ first, last }: Slice): Promise<{ name: string; entry: AuditRow }[]> =>
      db
        .select({ name: contents.name, entry: audit })
        .from(contents)
        .innerJoin(audit, eq(audit.seq, contents.entry))
        .where(and(eq(contents.request, 0), between(contents.entry, first, last))),
    newestSeqs: async (limit: number): Promise<number[]> =>
      seqsOf(await db.select({ seq: requests.seq }).from(requests).orderBy(desc(requests.seq)).limit(limit)),
    /** A request is there once for each decision on it. */
    newestDecidedSeqs: async (limit: number): Promise<number[]> =>
      seqsOf(await db.select({ seq: decisions.request }).from(decisions).orderBy(desc(decisions.request)).limit(limit)),
  };
}
