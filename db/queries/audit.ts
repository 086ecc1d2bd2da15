import { and, asc, between, desc, eq, gt, gte, inArray, lt, type SQL, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { AuditRow, ContentKey, ContentRow } from "@/db/rows";
import { manyRows, slot, statement, when } from "./statement";

export interface EntryFilter {
  request?: number;
  agent?: string;
  actionKey?: string;
  person?: string;
  outcome?: string;
  /** Bounds on `seq`, both exclusive. */
  after?: number;
  before?: number;
  /** The filter whose index is read. The others are then tested on each of its entries. */
  by?: (typeof FILTERED)[number];
}

export type First = "oldest" | "newest";

export const FILTERED = ["request", "agent", "actionKey", "person", "outcome"] as const;

export function auditQueries({ db, tables, anyOf, each }: Connection) {
  const { audit, contents, requests } = tables;
  const ids = statement(() =>
    db.select({ seq: requests.seq, id: requests.id }).from(requests).where(anyOf(requests.seq, "seqs")),
  );
  const changed = statement(() =>
    db
      .selectDistinct({ request: audit.request })
      .from(audit)
      .where(between(audit.seq, slot("first"), slot("last"))),
  );
  const byEntry = statement(() =>
    db
      .select()
      .from(contents)
      .where(
        and(
          anyOf(contents.request, "requests"),
          between(contents.entry, slot("first"), slot("last")),
          // As an expression it only filters; as a column, the engine would try every pair of request and entry.
          sql`${contents.entry} + 0 in (select cast(value as bigint) from ${each("entries")})`,
        ),
      ),
  );
  const misfiled = statement(() =>
    db
      .select({ request: contents.request, entry: contents.entry, name: contents.name })
      .from(contents)
      .where(
        and(
          between(contents.request, slot("first"), slot("last")),
          // As a value it is looked up for each row; as a join, PostgreSQL might read the whole log.
          sql`contents.request <> coalesce((select audit.request from audit where audit.seq = contents.entry), 0)`,
        ),
      ),
  );

  const ofRequests = statement(() => db.select({ seq: audit.seq }).from(audit).where(anyOf(audit.request, "requests")));
  const bySeq = statement(() => db.select().from(audit).where(anyOf(audit.seq, "seqs")));
  const passing = (filter: EntryFilter): SQL | undefined =>
    and(
      ...FILTERED.map((name) =>
        when(filter[name], (value) =>
          (filter.by ?? name) === name ? eq(audit[name], value) : sql`${audit[name]} || '' = ${String(value)}`,
        ),
      ),
      when(filter.after, (seq) => gt(audit.seq, seq)),
      when(filter.before, (seq) => lt(audit.seq, seq)),
    );
  const order = (first: First): SQL => (first === "oldest" ? asc(audit.seq) : desc(audit.seq));

  return {
    entries: async (filter: EntryFilter, first: First, limit: number): Promise<AuditRow[]> =>
      manyRows(db.select().from(audit).where(passing(filter)).orderBy(order(first)).limit(limit)),
    /** The entry that comes after that many which pass the filter. */
    async seqAfterPassing(filter: EntryFilter, first: First, count: number): Promise<number | undefined> {
      const seqs = db.select({ seq: audit.seq }).from(audit).where(passing(filter));
      return (await seqs.orderBy(order(first)).limit(1).offset(count))[0]?.seq;
    },
    /** Of the entries that are about a request no newer than `newest`. */
    entryKeys: async (
      filter: EntryFilter,
      newest: number,
      first: First,
      limit: number,
    ): Promise<{ seq: number; request: number }[]> =>
      db
        .select({ seq: audit.seq, request: sql`${audit.request}`.mapWith(Number) })
        .from(audit)
        .where(and(passing(filter), sql`${audit.request} + 0 <= ${newest}`))
        .orderBy(order(first))
        .limit(limit),
    entrySeqsOf: async (requests: number[]): Promise<number[]> =>
      (await ofRequests({ requests: JSON.stringify(requests) })).map(({ seq }) => seq),
    /** The filter is applied here: given it, the engine might read all of an agent's entries to find these few. */
    entriesAmong: async (seqs: number[], filter: EntryFilter, first: First): Promise<AuditRow[]> =>
      (await bySeq({ seqs: JSON.stringify(seqs) }))
        .filter((row) => FILTERED.every((name) => filter[name] === undefined || filter[name] === row[name]))
        .sort((a, b) => (first === "oldest" ? a.seq - b.seq : b.seq - a.seq)),
    /** Times never fall along the chain, so a span of time is a span of `seq`. */
    async firstSeqFrom(time: number): Promise<number | undefined> {
      const later = db.select({ seq: audit.seq }).from(audit).where(gte(audit.at, time));
      return (await later.orderBy(asc(audit.at), asc(audit.seq)).limit(1))[0]?.seq;
    },
    /** For entries in rising order. */
    async contentsOfEntries(entries: Pick<AuditRow, "seq" | "request">[]): Promise<ContentRow[]> {
      if (entries.length === 0) return [];
      return byEntry({
        requests: JSON.stringify(entries.map((entry) => entry.request ?? 0)),
        entries: JSON.stringify(entries.map((entry) => entry.seq)),
        first: entries[0]?.seq,
        last: entries.at(-1)?.seq,
      });
    },
    /** A content of these entries' requests that belongs to none of its request's entries. */
    misfiledContent: async (first: number, last: number): Promise<ContentKey | undefined> =>
      (await misfiled({ first, last }))[0],
    namedContents: async (request: number, names: string[]): Promise<ContentRow[]> =>
      db
        .select()
        .from(contents)
        .where(and(eq(contents.request, request), inArray(contents.name, names))),
    requestIds: async (seqs: number[]): Promise<Map<number, string>> =>
      new Map((await ids({ seqs: JSON.stringify(seqs) })).map(({ seq, id }) => [seq, id])),
    /** The requests that the entries from `first` to `last` are about. */
    changedRequests: async (first: number, last: number): Promise<number[]> =>
      (await changed({ first, last })).flatMap((row) => row.request ?? []),
  };
}
