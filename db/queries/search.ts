import { and, asc, between, eq, inArray, sql } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { ContentRow, Row } from "@/db/rows";
import type { Part } from "@/lib/model/types/erasure";
import { slot, statement } from "./statement";

export type SearchCursor = Omit<Row<"searchCursor">, "id">;

export function searchQueries({ db, tables, anyOf, insert, search }: Connection) {
  const { audit, contents, searchCursor, searchGaps } = tables;
  const cursor = statement(() =>
    db.select({ seq: searchCursor.seq, pieces: searchCursor.pieces }).from(searchCursor).where(eq(searchCursor.id, 1)),
  );
  const searched = statement(() =>
    db
      .select({
        seq: audit.seq,
        owner: sql`coalesce(${audit.request}, ${audit.seq})`.mapWith(Number),
        size: sql`${audit.size} + coalesce((select size from requests where seq = audit.request and seq < audit.seq), 0)`.mapWith(
          Number,
        ),
      })
      .from(audit)
      .where(
        and(
          between(audit.seq, slot("first"), slot("last")),
          sql`(request is not null or ((type like 'run.%' or type like 'job.%') and type <> 'run.stopped'))`,
          sql`exists (select 1 from contents where contents.request = coalesce(audit.request, 0) and entry = seq)`,
        ),
      )
      .orderBy(asc(audit.seq)),
  );
  const ofRequests = statement(() => db.select().from(contents).where(anyOf(contents.request, "owners")));
  const ofEntries = statement(() =>
    db
      .select()
      .from(contents)
      .where(and(eq(contents.request, 0), anyOf(contents.entry, "owners"))),
  );
  const gaps = statement(() =>
    db
      .selectDistinct({ owner: searchGaps.owner })
      .from(searchGaps)
      .where(between(searchGaps.owner, slot("first"), slot("last"))),
  );

  return {
    searchCursor: async (): Promise<SearchCursor> => (await cursor())[0] ?? { seq: 0, pieces: 0 },
    saveSearchCursor: (to: SearchCursor): Promise<void> =>
      insert("searchCursor", [{ id: 1, ...to }], replacing(tables, "searchCursor", "id")),
    /**
     * The entries from `first` to `last` that still have contents of a request, a run or a job. `size` bounds the
     * length of all that their owner has.
     */
    searchedEntries: (first: number, last: number): Promise<{ seq: number; owner: number; size: number }[]> =>
      searched({ first, last }),
    /** In the order of the log, and within an entry by name. */
    async contentsOfOwners(seqs: number[]): Promise<ContentRow[]> {
      const owners = JSON.stringify(seqs);
      return [...(await ofRequests({ owners })), ...(await ofEntries({ owners }))].sort(
        (one, other) => one.entry - other.entry || (one.name < other.name ? -1 : 1),
      );
    },
    searchGapsIn: async (first: number, last: number): Promise<number[]> =>
      (await gaps({ first, last })).map(({ owner }) => owner),
    openSearchGaps: (owners: number[], parts: Part[]): Promise<void> =>
      insert(
        "searchGaps",
        owners.flatMap((owner) => parts.map((part) => ({ owner, part }))),
        "on conflict do nothing",
      ),
    async closeSearchGaps(owners: number[], parts: Part[]): Promise<void> {
      await db.delete(searchGaps).where(and(inArray(searchGaps.owner, owners), inArray(searchGaps.part, parts)));
    },
    searchSpan: async (): Promise<number> => search.span,
    indexPieces: search.add,
    unindexPieces: search.remove,
    indexedPieces: search.piecesOf,
    matchingPieces: search.match,
  };
}
