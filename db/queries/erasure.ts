import { and, asc, between, desc, eq, gt, inArray, isNotNull, isNull, like, lte, ne, type SQL, sql } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import { AMONG_EQUALS } from "@/db/request-tables";
import type { AuditRow, ContentKey, FindingRow, RequestRow, Row, RunRow } from "@/db/rows";
import { ERASED_FINGERPRINT, ERASURE_TYPES } from "@/lib/model/erasure";
import { storedKey } from "@/lib/model/idempotency-key";
import { manyRows } from "./statement";
import { waitingQueries } from "./waiting";

export type ErasureMark = Row<"erasureMarks">["name"];

export function erasureQueries(connection: Connection) {
  const { db, tables, insert, shred } = connection;
  const { waitingEqualSeqs } = waitingQueries(connection);
  const { audit, contents, requests, idempotencyKeys, steps, findings, jobRuns, outbox, erasureMarks } = tables;
  const key = { request: contents.request, entry: contents.entry, name: contents.name };

  return {
    erasureMark: async (name: ErasureMark): Promise<number> =>
      (await db.select().from(erasureMarks).where(eq(erasureMarks.name, name)))[0]?.seq ?? 0,
    saveErasureMark: (name: ErasureMark, seq: number): Promise<void> =>
      insert("erasureMarks", [{ name, seq }], replacing(tables, "erasureMarks", "name")),
    erasuresIn: async (first: number, last: number): Promise<AuditRow[]> =>
      db
        .select()
        .from(audit)
        .where(and(between(audit.seq, first, last), inArray(audit.type, ERASURE_TYPES))),
    /** The agent's entries that are about no request, after `after` and up to `last`. */
    looseEntriesOf: async (agent: string, after: number, last: number): Promise<AuditRow[]> =>
      db
        .select()
        .from(audit)
        .where(and(eq(audit.agent, agent), gt(audit.seq, after), lte(audit.seq, last), isNull(audit.request)))
        .orderBy(asc(audit.seq)),

    /** An owner is a request, or an entry that is about no request. */
    async contentKeys(owners: number[]): Promise<ContentKey[]> {
      const owned = await db.select(key).from(contents).where(inArray(contents.request, owners));
      const loose = and(eq(contents.request, 0), inArray(contents.entry, owners));
      return [...owned, ...(await db.select(key).from(contents).where(loose))];
    },
    /** Whether a run still has its input, its output or the content of a step. */
    async hasReports({ agent, name, inputEntry, finishEntry }: RunRow): Promise<boolean> {
      const isKept = (entry: SQL): SQL => sql`exists (select 1 from contents where request = 0 and entry = ${entry})`;
      const ends = and(eq(contents.request, 0), inArray(contents.entry, [inputEntry ?? 0, finishEntry ?? 0]));
      const inRun = and(eq(steps.run, name), eq(steps.agent, agent), isKept(sql`steps.entry`));
      return (
        (await db.select(key).from(contents).where(ends).limit(1)).length > 0 ||
        (await db.select({ entry: steps.entry }).from(steps).where(inRun).limit(1)).length > 0
      );
    },
    shredContents: shred,
    /**
     * SQLite can leave a copy of a row behind where it has moved one, even of a row that is long deleted. Emptying a
     * table wipes all its pages, and this one quotes the outputs of jobs.
     */
    async rewriteOutbox(): Promise<void> {
      const rows = await manyRows(db.select().from(outbox));
      await db.delete(outbox);
      await insert("outbox", rows);
    },

    /** The repeats that were turned away because a person had rejected this request. */
    turnedAway: async ({ fingerprint, original, id }: RequestRow, limit: number): Promise<RequestRow[]> =>
      db
        .select()
        .from(requests)
        .where(
          and(
            inArray(requests.fingerprint, [fingerprint, original ?? fingerprint]),
            AMONG_EQUALS,
            // As an expression it only filters, which keeps the engine off the index of all rejected requests.
            sql`${requests.status} || '' = 'rejected'`,
            eq(requests.code, "already_rejected"),
            eq(requests.related, id),
          ),
        )
        .limit(limit),
    /** The newest first. */
    async equalIds({ fingerprint, original, seq }: RequestRow, limit: number): Promise<string[]> {
      const fingerprints = [...new Set([fingerprint, original ?? fingerprint])];
      const newest = (equal: SQL | undefined) =>
        db
          .select({ id: requests.id, seq: requests.seq })
          .from(requests)
          .where(equal)
          .orderBy(desc(sql`${requests.seq} + 0`))
          .limit(limit);
      const rows = [
        ...(await newest(inArray(requests.seq, await waitingEqualSeqs(fingerprints, limit)))),
        ...(await newest(and(inArray(requests.fingerprint, fingerprints), AMONG_EQUALS, ne(requests.seq, seq)))),
      ];
      return [...new Set(rows.sort((one, other) => other.seq - one.seq).map(({ id }) => id))].slice(0, limit);
    },
    /** The requests with these fingerprints that wait for a person to settle or retry them. */
    unsettledEquals: async (fingerprints: string[]): Promise<RequestRow[]> =>
      db
        .select()
        .from(requests)
        .where(
          and(
            inArray(requests.fingerprint, fingerprints),
            AMONG_EQUALS,
            inArray(requests.status, ["failed", "outcome_unknown"]),
            isNotNull(requests.attention),
          ),
        ),
    findingsFrom: async (ids: string[]): Promise<FindingRow[]> =>
      db.select().from(findings).where(inArray(findings.requestId, ids)),

    /** The keys stay, so that a replay still finds its request. */
    async forgetPayloadHashes(seqs: number[]): Promise<void> {
      const fingerprint = sql`cast(${ERASED_FINGERPRINT} as text) || ${requests.seq}`;
      const original = sql`case when ${requests.original} is not null then ${fingerprint} end`;
      await db.update(requests).set({ fingerprint, original }).where(inArray(requests.seq, seqs));
      await db.update(idempotencyKeys).set({ bodyHash: "" }).where(inArray(idempotencyKeys.request, seqs));
    },
    /** Hashes the keys that older versions stored as they came. */
    async hashIdempotencyKeys(seqs: number[]): Promise<void> {
      for (const { key } of await db.select().from(idempotencyKeys).where(inArray(idempotencyKeys.request, seqs)))
        if (storedKey(key) !== key)
          await db
            .update(idempotencyKeys)
            .set({ key: storedKey(key) })
            .where(eq(idempotencyKeys.key, key));
    },
    async forgetResultHashes(seqs: number[]): Promise<void> {
      await db.update(requests).set({ resultHash: null }).where(inArray(requests.seq, seqs));
    },
    async forgetFindingHashes(entries: number[]): Promise<void> {
      await db.update(findings).set({ hash: "" }).where(inArray(findings.entry, entries));
    },
    async forgetOutputHash(agent: string, run: string): Promise<void> {
      await db
        .update(jobRuns)
        .set({ outputHash: null })
        .where(and(eq(jobRuns.run, run), eq(jobRuns.agent, agent)));
    },
    draftsWithOutput: async (): Promise<{ id: string; draft: string }[]> =>
      db.select({ id: outbox.id, draft: outbox.draft }).from(outbox).where(like(outbox.draft, '%"output":%')),
    async replaceDraft(id: string, draft: string): Promise<void> {
      await db.update(outbox).set({ draft }).where(eq(outbox.id, id));
    },
  };
}
