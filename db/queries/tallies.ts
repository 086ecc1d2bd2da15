import { and, asc, between, eq, gt, gte, like, lt, lte, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import type { RequestRow, Row } from "@/db/rows";
import { slot, statement } from "./statement";

export type Tally = Pick<Row<"tallies">, "taken" | "ran">;

type ShareRow = Pick<RequestRow, "entry" | "agent" | "run" | "action" | "cost" | "countedAt" | "ran">;

export function tallyQueries({ db, tables, anyOf }: Connection) {
  const { tallies, guardCounts, requests } = tables;
  const net = (column: typeof tallies.taken | typeof tallies.ran) =>
    sql`sum(case when ${tallies.leavesAt} = 0 then ${column} else -${column} end)`.mapWith(Number);
  const current = statement(() =>
    db
      .select({ key: tallies.key, taken: net(tallies.taken), ran: net(tallies.ran) })
      .from(tallies)
      .where(and(anyOf(tallies.key, "keys"), lte(tallies.leavesAt, slot("now"))))
      .groupBy(tallies.key),
  );
  // The literal is what lets both engines use the partial index.
  const isPart = gt(tallies.leavesAt, sql`0`);
  const nextLeaving = statement(() =>
    db.select({ at: tallies.leavesAt }).from(tallies).where(isPart).orderBy(asc(tallies.leavesAt)).limit(1),
  );
  const { entry, agent, run, action, cost, countedAt, ran } = requests;
  const shares = statement(() =>
    db.select({ entry, agent, run, action, cost, countedAt, ran }).from(requests).where(anyOf(requests.seq, "seqs")),
  );
  /** A meter's keys follow its id in any collation. To search for them with `like` would read the whole table. */
  async function firstOf(meter: string, limit: number): Promise<Pick<Row<"tallies">, "key" | "leavesAt">[]> {
    const rows = await db
      .select({ key: tallies.key, leavesAt: tallies.leavesAt })
      .from(tallies)
      .where(gte(tallies.key, meter))
      .orderBy(asc(tallies.key), asc(tallies.leavesAt))
      .limit(limit);
    return rows.filter(({ key }) => key.startsWith(`${meter} `));
  }

  return {
    async tallies(keys: string[], now: number): Promise<Map<string, Tally>> {
      const rows = keys.length === 0 ? [] : await current({ keys: JSON.stringify(keys), now });
      return new Map(rows.map((row) => [row.key, row]));
    },
    /** When the oldest stored part leaves, or has left, its window. */
    nextLeaving: async (): Promise<number | undefined> => (await nextLeaving())[0]?.at,
    /** Deletes the parts that have left their window by that time, and returns them. */
    takeLeftParts: async (time: number): Promise<Row<"tallies">[]> =>
      db
        .delete(tallies)
        .where(and(isPart, lte(tallies.leavesAt, time)))
        .returning(),
    hasTallies: async (meter: string): Promise<boolean> => (await firstOf(meter, 1)).length > 0,
    /** Deletes up to `limit` of a meter's rows, and says whether more may be left. */
    async deleteTallies(meter: string, limit: number): Promise<boolean> {
      const rows = await firstOf(meter, limit);
      const [first, last] = [rows[0], rows.at(-1)];
      if (!first || !last) return false;
      // Two closed ranges: PostgreSQL answers one comparison of whole rows by reading all that share the last key.
      const wholeKeys = and(gte(tallies.key, first.key), lt(tallies.key, last.key), like(tallies.key, `${meter} %`));
      await db.delete(tallies).where(wholeKeys);
      const { leavesAt: from } = rows.find(({ key }) => key === last.key) ?? last;
      await db.delete(tallies).where(and(eq(tallies.key, last.key), between(tallies.leavesAt, from, last.leavesAt)));
      return rows.length === limit;
    },
    sharesOf: (seqs: number[]): Promise<ShareRow[]> => shares({ seqs: JSON.stringify(seqs) }),

    guardCounts: async (agent: string): Promise<Row<"guardCounts">[]> =>
      db.select().from(guardCounts).where(eq(guardCounts.agent, agent)),
  };
}
