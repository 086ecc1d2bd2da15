import { asc, desc, type SQL, sql } from "drizzle-orm";
import { slot } from "./statement";

export type First = "oldest" | "newest";

/** Bounds on `seq`, both exclusive. */
export interface Span {
  after?: number;
  before?: number;
}

export const signOf = (first: First): number => (first === "oldest" ? 1 : -1);

export const ordered = (first: First, order: Parameters<typeof asc>[0]): SQL =>
  (first === "oldest" ? asc : desc)(order);

export const boundsOf = ({ after = 0, before = Number.MAX_SAFE_INTEGER }: Span): Required<Span> => ({ after, before });

/**
 * A cell is a range of an index that is in the order of `seq`. This gives its first `limit` between `after` and
 * `before`, separated by commas. `order` is the index's spelling of `seq`.
 */
export const seqsOfCell = (table: SQL, cell: SQL | undefined, order: SQL, first: First): SQL<string | null> =>
  sql`(select string_agg(cast(seq as text), ',') from (
    select seq from ${table} where ${cell} and ${order} > ${slot("after")} and ${order} < ${slot("before")}
    order by ${ordered(first, order)} limit ${slot("limit")}) as cell)`;

export interface Cells {
  count: number;
  /** A row of `seqsOfCell` for each. */
  read(values: Required<Span> & { limit: number }): Promise<{ seqs: string | null }[]>;
}

/** About so many index entries are read at first, shared among the cells. */
const READ_AT_FIRST = 2000;
/** A further read takes so many times more of each cell, and so at most that many pages in all. */
const GROWTH = 16;

/** The first `limit` of all the cells together, at a cost that does not grow with how much they hold. */
export async function mergeCells({ count, read }: Cells, span: Span, first: First, limit: number): Promise<number[]> {
  const bounds = boundsOf(span);
  const inOrder = (one: number, other: number): number => signOf(first) * (one - other);
  let page: number[] = [];
  for (let share = Math.ceil(READ_AT_FIRST / Math.max(count, 1)); ; share *= GROWTH) {
    const rows = await read({ ...bounds, limit: Math.min(share, limit) });
    const cells = rows.flatMap(({ seqs }) => (seqs === null ? [] : [seqs.split(",").map(Number)]));
    page = [...new Set(page.concat(cells.flat()))].sort(inOrder).slice(0, limit);
    const end = page[limit - 1];
    const mayAdd = (cell: number[]): boolean =>
      cell.length === share && (end === undefined || cell.every((seq) => inOrder(seq, end) < 0));
    if (share >= limit || !cells.some(mayAdd)) return page;
    if (end !== undefined) bounds[first === "oldest" ? "before" : "after"] = end;
  }
}
