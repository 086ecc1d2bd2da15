import { and, asc, eq, isNotNull, lte, sum } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { AttemptRow, ContentRow, DecisionRow, RequestRow } from "@/db/rows";
import { slot, statement } from "./statement";

export function requestQueries(connection: Connection) {
  const { db, tables, anyOf, insert } = connection;
  const { requests, contents, decisions, attempts, queues } = tables;
  const byId = statement(() =>
    db
      .select()
      .from(requests)
      .where(eq(requests.id, slot("id"))),
  );
  const byIds = statement(() => db.select().from(requests).where(anyOf(requests.id, "ids")));
  const bySeq = statement(() => db.select().from(requests).where(anyOf(requests.seq, "seqs")));
  const told = statement(() =>
    db
      .update(requests)
      .set({ told: 1 })
      .where(and(anyOf(requests.seq, "seqs"), anyOf(requests.entry, "entries"))),
  );
  const contentsOf = statement(() =>
    db
      .select()
      .from(contents)
      .where(anyOf(contents.request, "seqs"))
      .orderBy(asc(contents.request), asc(contents.entry)),
  );
  const decisionsOf = statement(() =>
    db
      .select()
      .from(decisions)
      .where(anyOf(decisions.request, "seqs"))
      .orderBy(asc(decisions.request), asc(decisions.entry)),
  );
  const pending = statement(() =>
    db
      .select({ agent: queues.agent, pending: sum(queues.pending).mapWith(Number) })
      .from(queues)
      .where(anyOf(queues.agent, "agents"))
      .groupBy(queues.agent),
  );
  const dueConnectors = statement(() =>
    db
      .selectDistinct({ connector: requests.connector })
      .from(requests)
      .where(and(isNotNull(requests.dueAt), lte(requests.dueAt, slot("now")))),
  );
  const due = statement(() =>
    db
      .select()
      .from(requests)
      .where(and(eq(requests.connector, slot("connector")), lte(requests.dueAt, slot("now"))))
      .orderBy(asc(requests.dueAt))
      .limit(slot("limit")),
  );
  const overdue = statement(() =>
    db
      .select({ seq: requests.seq })
      .from(requests)
      .where(lte(requests.deadlineAt, slot("now")))
      .orderBy(asc(requests.deadlineAt))
      .limit(slot("limit")),
  );

  return {
    request: async (id: string): Promise<RequestRow | undefined> => (await byId({ id }))[0],
    async requestsById(ids: string[]): Promise<Map<string, RequestRow>> {
      return new Map((await byIds({ ids: JSON.stringify(ids) })).map((row) => [row.id, row]));
    },
    async requestsBySeq(seqs: number[]): Promise<Map<number, RequestRow>> {
      const rows = seqs.length === 0 ? [] : await bySeq({ seqs: JSON.stringify(seqs) });
      return new Map(rows.map((row) => [row.seq, row]));
    },
    /** Leaves out those that have changed since. An entry is about one request, so the two lists cannot mix. */
    async markTold(rows: RequestRow[]): Promise<void> {
      await told({
        seqs: JSON.stringify(rows.map(({ seq }) => seq)),
        entries: JSON.stringify(rows.map(({ entry }) => entry)),
      });
    },
    /** Storing a changed row leaves its fingerprint alone, and only an edit changes it. */
    async saveFingerprint({ seq, fingerprint }: RequestRow): Promise<void> {
      await db.update(requests).set({ fingerprint }).where(eq(requests.seq, seq));
    },
    /** Each request's in the order they were stored. */
    contentsOf: (seqs: number[]): Promise<ContentRow[]> => contentsOf({ seqs: JSON.stringify(seqs) }),
    decisionsOf: (seqs: number[]): Promise<DecisionRow[]> => decisionsOf({ seqs: JSON.stringify(seqs) }),
    attemptsOf: async (seq: number): Promise<AttemptRow[]> =>
      db.select().from(attempts).where(eq(attempts.request, seq)).orderBy(asc(attempts.number)),
    async pendingCounts(agents: string[]): Promise<Map<string, number>> {
      return new Map((await pending({ agents: JSON.stringify(agents) })).map((row) => [row.agent, row.pending]));
    },

    /** Makes the engine store a text that no reader ever sees. No entry has the number 0. */
    async writeAndDelete(text: string): Promise<void> {
      await insert("contents", [{ request: 0, entry: 0, name: "probe", salt: "", text }]);
      await db.delete(contents).where(and(eq(contents.request, 0), eq(contents.entry, 0)));
    },

    dueConnectors: async (now: number): Promise<string[]> =>
      (await dueConnectors({ now })).flatMap((row) => row.connector ?? []),
    dueRequests: (connector: string, now: number, limit: number): Promise<RequestRow[]> =>
      due({ connector, now, limit }),
    overdueSeqs: async (now: number, limit: number): Promise<number[]> =>
      (await overdue({ now, limit })).map((row) => row.seq),
  };
}
