import type pg from "pg";
import { PIECES_PER_REQUEST, type SearchIndex } from "@/db/search-index";

const SPAN = 2 ** 14;

/** GIN reads all rows of a term before it can order them, so each span of requests has terms of its own. */
function inSpan(terms: string[], id: number): string[] {
  const span = Math.floor(id / PIECES_PER_REQUEST / SPAN);
  return terms.map((term) => `${span}_${term}`);
}

/** A `tsvector` for each piece. Casts make them and the queries, so no parser, dictionary or locale has a say. */
export function postgresSearch(client: pg.Pool | pg.Client): SearchIndex {
  const run = async (name: string, text: string, ...values: unknown[]): Promise<number[]> =>
    (await client.query({ name: `search_${name}`, text, values })).rows.map((row) => row.id);
  return {
    span: SPAN,
    async add(pieces) {
      await run(
        "add",
        "insert into search select id, terms::tsvector from unnest($1::bigint[], $2::text[]) as piece (id, terms)",
        pieces.map(({ id }) => id),
        pieces.map(({ id, terms }) => inSpan(terms, id).join(" ")),
      );
    },
    async remove(pieces) {
      await run(
        "remove",
        "delete from search where id = any($1::bigint[])",
        pieces.map(({ id }) => id),
      );
    },
    piecesOf: (requests) =>
      run(
        "pieces",
        `select id from unnest($1::bigint[]) as request join search
          on id >= request * ${PIECES_PER_REQUEST} and id < (request + 1) * ${PIECES_PER_REQUEST}`,
        requests,
      ),
    // As an expression the id only filters and sorts. On its own index, a rare term would have the whole span read.
    match: (terms, { from, to }, limit) =>
      run(
        "match",
        "select id from search where terms @@ $1::tsquery and id + 0 >= $2 and id + 0 < $3 order by id + 0 desc limit $4",
        inSpan(terms, from).join(" & "),
        from,
        to,
        limit,
      ),
  };
}
