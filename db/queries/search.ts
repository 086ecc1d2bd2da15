import { and, asc, between, eq, sql } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { Row } from "@/db/rows";
import { slot, statement } from "./statement";

export type SearchCursor = Omit<Row<"searchCursor">, "id">;

export function searchQueries({ db, tables, anyOf, insert, search }: Connection) {
  const { audit, contents, searchCursor } = tables;
  const cursor = statement(() =>
    db.select({ seq: searchCursor.seq, pieces: searchCursor.pieces }).from(searchCursor).where(eq(searchCursor.id, 1)),
  );
  const brought = statement(() =>
    db
      .select({ seq: audit.seq, request: sql`${audit.request}`.mapWith(Number), size: audit.size })
      .from(audit)
      .where(
        and(
          between(audit.seq, slot("first"), slot("last")),
          sql`exists (select 1 from contents where contents.request = audit.request and entry = seq and name = 'payload')`,
        ),
      )
      .orderBy(asc(audit.seq)),
  );
  const payloads = statement(() =>
    db
      .select({ request: contents.request, entry: contents.entry, text: contents.text })
      .from(contents)
      .where(and(anyOf(contents.request, "requests"), eq(contents.name, "payload")))
      .orderBy(asc(contents.request), asc(contents.entry)),
  );

  return {
    searchCursor: async (): Promise<SearchCursor> => (await cursor())[0] ?? { seq: 0, pieces: 0 },
    saveSearchCursor: (to: SearchCursor): Promise<void> =>
      insert("searchCursor", [{ id: 1, ...to }], replacing(tables, "searchCursor", "id")),
    /** The entries from `first` to `last` whose payload is still stored. */
    payloadEntries: (first: number, last: number): Promise<{ seq: number; request: number; size: number }[]> =>
      brought({ first, last }),
    /** Each request's payload as it came, and then its edits. */
    payloadsOf: (requests: number[]): Promise<{ request: number; entry: number; text: string }[]> =>
      payloads({ requests: JSON.stringify(requests) }),
    searchSpan: async (): Promise<number> => search.span,
    indexPieces: search.add,
    unindexPieces: search.remove,
    indexedPieces: search.piecesOf,
    matchingPieces: search.match,
  };
}
