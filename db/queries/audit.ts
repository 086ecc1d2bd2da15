import { and, between, eq, gt, inArray, lt, lte, sql } from "drizzle-orm";
import { LATER_ENTRY } from "@/db/audit-indexes";
import type { Connection } from "@/db/engine";
import type { AuditRow, ContentKey, ContentRow } from "@/db/rows";
import { boundsOf, type First, ordered, signOf } from "./cells";
import { type CellFilter, entryFinder } from "./entry-cells";
import { slot, statement } from "./statement";

export interface EntryFilter extends CellFilter {
  request?: number;
}

interface EntryKeys {
  keys: { seq: number; request: number }[];
  /** Where the limit stopped the reading, if it did. */
  reached: number | undefined;
}

const FILTERED = ["request", "agent", "actionKey", "person", "outcome"] as const;

const isFiltered = (filter: EntryFilter): boolean => FILTERED.some((name) => filter[name] !== undefined);

/** Halving from here reaches any `seq` below twice as much, which is more than a database can hold. */
const FIRST_STEP = sql.raw(String(2 ** 40));

export function auditQueries(connection: Connection) {
  const { db, tables, anyOf, each } = connection;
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
  const notable = statement(() =>
    db
      .select({ seq: audit.seq })
      .from(audit)
      .where(
        and(
          between(audit.seq, slot("first"), slot("last")),
          sql`(${audit.person} is not null or ${audit.outcome} = 'pending_approval' or (${audit.outcome} is null
            and ${audit.type} not in ('run.started', 'run.step', 'run.finished', 'job.succeeded', 'job.logged')))`,
        ),
      )
      .limit(1),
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

  const later = statement(() =>
    db
      .select({ seq: audit.seq })
      .from(audit)
      .where(and(anyOf(audit.request, "requests"), LATER_ENTRY)),
  );
  const bySeq = statement(() => db.select().from(audit).where(anyOf(audit.seq, "seqs")));
  // An entry that is about no request owns its contents itself.
  const owner = sql`coalesce(${audit.request}, ${audit.seq})`;
  const key = { seq: audit.seq, request: sql`${owner}`.mapWith(Number) };
  const oldEnough = lte(owner, slot("newest"));
  const keysBySeq = statement(() =>
    db
      .select(key)
      .from(audit)
      .where(and(anyOf(audit.seq, "seqs"), oldEnough)),
  );
  const inSpan = and(gt(audit.seq, slot("after")), lt(audit.seq, slot("before")));
  const readers = (first: First) => {
    const order = ordered(first, audit.seq);
    return {
      rows: statement(() => db.select().from(audit).where(inSpan).orderBy(order).limit(slot("limit"))),
      keys: statement(() =>
        db.select(key).from(audit).where(and(inSpan, oldEnough)).orderBy(order).limit(slot("limit")),
      ),
    };
  };
  const UNFILTERED = { oldest: readers("oldest"), newest: readers("newest") };
  const lastBefore = sql`(with recursive halving(early, step) as (
    select cast(0 as bigint), cast(${FIRST_STEP} as bigint) union all
    select case when (select probe.at from audit probe where probe.seq >= early + step order by probe.seq limit 1)
      < ${slot("time")} then early + step else early end, step / 2 from halving where step > 0
  ) select max(early) from halving)`;
  const firstFrom = statement(() =>
    db.select({ seq: audit.seq }).from(audit).where(gt(audit.seq, lastBefore)).orderBy(audit.seq).limit(1),
  );
  const seqsInCells = entryFinder(connection);

  async function entrySeqsOf(requests: number[], filter: EntryFilter, first: First): Promise<number[]> {
    const { after, before } = boundsOf(filter);
    return [...requests, ...(await later({ requests: JSON.stringify(requests) })).map(({ seq }) => seq)]
      .filter((seq) => seq > after && seq < before)
      .sort((a, b) => signOf(first) * (a - b));
  }

  async function entriesAmong(seqs: number[], filter: EntryFilter, first: First): Promise<AuditRow[]> {
    if (seqs.length === 0) return [];
    return (await bySeq({ seqs: JSON.stringify(seqs) }))
      .filter((row) => FILTERED.every((name) => filter[name] === undefined || filter[name] === row[name]))
      .sort((a, b) => signOf(first) * (a.seq - b.seq));
  }

  /** A request has few entries, so these are all of them, whatever the other filters and the limit. */
  const candidates = (filter: EntryFilter, first: First, limit: number): Promise<number[]> =>
    filter.request === undefined ? seqsInCells(filter, first, limit) : entrySeqsOf([filter.request], filter, first);

  return {
    /** Whether any of these entries is more than routine: a request that needs nobody moving on, or a run's progress. */
    hasNotableEntry: async (first: number, last: number): Promise<boolean> =>
      (await notable({ first, last })).length > 0,
    async entries(filter: EntryFilter, first: First, limit: number): Promise<AuditRow[]> {
      if (!isFiltered(filter)) return UNFILTERED[first].rows({ ...boundsOf(filter), limit });
      return (await entriesAmong(await candidates(filter, first, limit), filter, first)).slice(0, limit);
    },
    /** Of entries whose owner is no newer than `newest`, among them all that pass the filter. */
    async entryKeys(filter: EntryFilter, newest: number, first: First, limit: number): Promise<EntryKeys> {
      if (!isFiltered(filter)) {
        const keys = await UNFILTERED[first].keys({ ...boundsOf(filter), newest, limit });
        return { keys, reached: keys[limit - 1]?.seq };
      }
      const seqs = (await candidates(filter, first, limit)).slice(0, limit);
      const keys = seqs.length === 0 ? [] : await keysBySeq({ seqs: JSON.stringify(seqs), newest });
      return { keys: keys.sort((a, b) => signOf(first) * (a.seq - b.seq)), reached: seqs[limit - 1] };
    },
    /** Those within the filter's bounds, in order. */
    entrySeqsOf,
    /** Those that pass the filter, in order. */
    entriesAmong,
    /** Times never fall along the chain, so a span of time is a span of `seq`, and halving finds its ends. */
    firstSeqFrom: async (time: number): Promise<number | undefined> => (await firstFrom({ time }))[0]?.seq,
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
