import type Database from "better-sqlite3";
import { PIECES_PER_REQUEST, type SearchIndex } from "@/db/search-index";

/** FTS5 without contents. With its `secure-delete`, a removal takes the terms out of the index's pages at once. */
export function sqliteSearch(client: Database.Database): SearchIndex {
  const statements = new Map<string, Database.Statement>();
  const prepared = (text: string): Database.Statement => {
    if (!statements.has(text)) statements.set(text, client.prepare(text));
    return statements.get(text) as Database.Statement;
  };
  // A number is bound as a float, and FTS5 narrows its search only by integers.
  const ids = (text: string, ...values: (string | bigint)[]): number[] =>
    prepared(text)
      .pluck()
      .all(...values) as number[];
  return {
    span: 2 ** 16,
    async add(pieces) {
      const insert = prepared("insert into search (rowid, terms) values (?, ?)");
      // FTS5 writes a segment whenever an id is lower than the one before it.
      for (const { id, terms } of pieces.toSorted((a, b) => a.id - b.id)) insert.run(BigInt(id), terms.join(" "));
    },
    async remove(pieces) {
      const remove = prepared("insert into search (search, rowid, terms) values ('delete', ?, ?)");
      for (const { id, terms } of pieces) remove.run(BigInt(id), terms.join(" "));
    },
    piecesOf: async (requests) =>
      ids(
        `select piece.id from json_each(?) request cross join search_docsize piece
          where piece.id >= request.value * ${PIECES_PER_REQUEST} and piece.id < (request.value + 1) * ${PIECES_PER_REQUEST}`,
        JSON.stringify(requests),
      ),
    match: async (terms, { from, to }, limit) =>
      ids(
        "select rowid from search where search match ? and rowid >= ? and rowid < ? order by rowid desc limit ?",
        terms.map((term) => `"${term}"`).join(" "),
        ...[from, to, limit].map(BigInt),
      ),
  };
}
