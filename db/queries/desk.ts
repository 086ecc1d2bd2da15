import { and, asc, count, desc, eq, isNotNull, isNull, lte, max, min, ne, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { RequestRow, Row } from "@/db/rows";
import type { Status } from "@/lib/model/types/request";
import { statement } from "./statement";

export interface AttentionKey {
  fault: string;
  connector: string | null;
  status: Status;
  /** The highest `seq` that belongs to the group. */
  upTo: number;
}

export interface AttentionCount extends AttentionKey {
  count: number;
  lastEntry: number;
  firstAt: number;
  lastAt: number;
}

const PAYLOAD_START_LENGTH = sql.raw("4000");

/** What the reviewers' lists and counts read. */
export function deskQueries({ db, tables, anyOf }: Connection) {
  const { requests, contents, decisions, queues, users } = tables;
  const payloadStarts = statement(() =>
    db
      .select({ request: contents.request, text: sql<string>`substr(${contents.text}, 1, ${PAYLOAD_START_LENGTH})` })
      .from(contents)
      .where(and(anyOf(contents.request, "seqs"), eq(contents.name, "payload")))
      // An edit comes later, and takes the place of the original.
      .orderBy(asc(contents.request), asc(contents.entry)),
  );
  const deciders = statement(() =>
    db
      .select({ email: users.email, term: users.term })
      .from(users)
      .where(and(anyOf(users.email, "emails"), isNull(users.revokedAt), ne(users.role, "auditor"))),
  );
  const allQueues = statement(() => db.select().from(queues));
  const attention = statement(() => db.select({ count: count() }).from(requests).where(isNotNull(requests.attention)));
  const anyDecision = statement(() => db.select({ request: decisions.request }).from(decisions).limit(1));

  return {
    queues: (): Promise<Row<"queues">[]> => allQueues(),
    /** Those of these people who are reviewers or admins, each with their present term. */
    decidersAmong: async (emails: string[]): Promise<Map<string, number>> =>
      new Map((await deciders({ emails: JSON.stringify(emails) })).map(({ email, term }) => [email, term])),
    hasDecisions: async (): Promise<boolean> => (await anyDecision()).length > 0,
    async payloadStarts(seqs: number[]): Promise<Map<number, string>> {
      return new Map((await payloadStarts({ seqs: JSON.stringify(seqs) })).map((row) => [row.request, row.text]));
    },
    async content(request: number, entry: number, name: string): Promise<string | undefined> {
      const key = and(eq(contents.request, request), eq(contents.entry, entry), eq(contents.name, name));
      return (await db.select({ text: contents.text }).from(contents).where(key))[0]?.text;
    },

    attentionCount: async (): Promise<number> => (await attention())[0]?.count ?? 0,
    async attentionGroups(): Promise<AttentionCount[]> {
      const groups = await db
        .select({
          fault: requests.attention,
          connector: requests.connector,
          status: requests.status,
          upTo: max(requests.seq),
          lastEntry: max(requests.entry),
          count: count(),
          firstAt: min(requests.updatedAt),
          lastAt: max(requests.updatedAt),
        })
        .from(requests)
        .where(isNotNull(requests.attention))
        .groupBy(requests.attention, requests.connector, requests.status)
        .orderBy(desc(max(requests.updatedAt)));
      return groups as AttentionCount[];
    },
    /** The failed connector writes that nobody has settled. */
    async retryableWrites(): Promise<RequestRow[]> {
      const listed = and(isNotNull(requests.attention), isNotNull(requests.connector));
      return db
        .select()
        .from(requests)
        .where(and(listed, eq(requests.status, "failed"), eq(requests.readOnly, 0)));
    },
    /** Oldest first. */
    async attentionRequests({ fault, connector, status, upTo }: AttentionKey, limit: number): Promise<RequestRow[]> {
      const group = and(
        eq(requests.attention, fault),
        connector === null ? isNull(requests.connector) : eq(requests.connector, connector),
        eq(requests.status, status),
        lte(requests.seq, upTo),
      );
      return db.select().from(requests).where(group).orderBy(asc(requests.seq)).limit(limit);
    },
  };
}
