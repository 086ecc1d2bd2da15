import { and, asc, desc, eq, gt, gte, inArray, isNotNull, ne, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import { AMONG_EQUALS, COMPLETED_WRITE, equalsWith, ORDER_IN_AGENT } from "@/db/request-tables";
import type { RequestRow, Row, RunRow } from "@/db/rows";
import { STATUSES } from "@/lib/model/status";
import type { Status } from "@/lib/model/types/request";
import { slot, statement } from "./statement";

/** Finding a request's earlier selves: by idempotency key, and by being equal. */
export function repeatQueries({ db, tables, anyOf, each }: Connection) {
  const { requests, idempotencyKeys } = tables;
  const byKey = statement(() => db.select().from(idempotencyKeys).where(anyOf(idempotencyKeys.key, "keys")));
  // By an expression, or the engine may walk the whole table from its end in the hope of an early match.
  const edited = sql`(select max(seq + 0) from requests where original = f.value)`;
  const known = statement(() =>
    db
      .select({ fingerprint: sql<string>`f.value`, edited: edited.mapWith(Number) })
      .from(sql`${each("fingerprints")} as f`)
      .where(
        sql`coalesce((select 1 from requests where fingerprint = f.value and ${AMONG_EQUALS} limit 1), ${edited}) is not null`,
      ),
  );
  /** For each fingerprint and status, the request that is last in this order. */
  const lastBy = (
    order: "seq" | "entry",
  ): ((fingerprints: string[], statuses: readonly Status[]) => Promise<number[]>) => {
    const seq = sql<number | null>`(select seq from requests
      where fingerprint = f.value and ${equalsWith("s.value")} order by ${sql.raw(order)} desc limit 1)`;
    const last = statement(() => db.select({ seq }).from(sql`${each("fingerprints")} as f, ${each("statuses")} as s`));
    return async (fingerprints, statuses) => {
      const rows = await last({ fingerprints: JSON.stringify(fingerprints), statuses: JSON.stringify(statuses) });
      return rows.flatMap((row) => row.seq ?? []);
    };
  };
  const newest = lastBy("seq");
  const rejection = statement(() =>
    db
      .select()
      .from(requests)
      .where(
        and(
          eq(requests.fingerprint, slot("fingerprint")),
          equalsWith("'rejected'"),
          gte(requests.seq, slot("start")),
          // Comparing an expression keeps SQLite off the run's index, on which it would read the whole run.
          sql`${requests.run} || '' = ${slot("run")}`,
        ),
      )
      .orderBy(desc(requests.seq))
      .limit(1),
  );
  const laterWrite = statement(() =>
    db
      .select({ entry: requests.entry })
      .from(requests)
      .where(
        and(
          COMPLETED_WRITE,
          eq(requests.run, slot("run")),
          eq(requests.agent, slot("agent")),
          gt(requests.entry, slot("entry")),
        ),
      )
      .orderBy(asc(requests.entry))
      .limit(1),
  );

  return {
    idempotencyKeys: async (keys: string[]): Promise<Row<"idempotencyKeys">[]> =>
      keys.length === 0 ? [] : byKey({ keys: JSON.stringify(keys) }),

    /**
     * For each fingerprint the newest request in each status but that of waiting, and the newest that had it before an
     * edit, at a cost that does not grow with the repeats.
     */
    async newestEqualSeqs(fingerprints: string[]): Promise<number[]> {
      if (fingerprints.length === 0) return [];
      const seen = await known({ fingerprints: JSON.stringify(fingerprints) });
      if (seen.length === 0) return [];
      const seqs = await newest(
        seen.map((row) => row.fingerprint),
        STATUSES,
      );
      return [...seqs, ...seen.flatMap((row) => row.edited ?? [])];
    },

    /** For each fingerprint and status, the request that reached it last, which need not be the newest. */
    lastChangedEqualSeqs: lastBy("entry"),

    /** The run's start keeps the search from the rejections that earlier runs got. */
    async newestRejection(fingerprint: string, run: Pick<RunRow, "name" | "seq">): Promise<RequestRow | undefined> {
      return (await rejection({ fingerprint, run: run.name, start: run.seq }))[0];
    },

    /** Whether the request's run has completed a write since the request last changed. */
    runHasWrittenSince: async ({ agent, run, entry }: RequestRow): Promise<boolean> =>
      (await laterWrite({ agent, run, entry })).length > 0,

    /** Whether the agent has sent another connector write since, that ran or may still run. */
    async agentHasWrittenSince({ agent, seq, fingerprint }: RequestRow): Promise<boolean> {
      const later = and(
        eq(requests.agent, agent),
        gt(ORDER_IN_AGENT, seq),
        ne(requests.fingerprint, fingerprint),
        isNotNull(requests.connector),
        eq(requests.readOnly, 0),
        inArray(requests.status, ["approved", "executing", "completed", "outcome_unknown", "unverified"]),
      );
      return (await db.select({ seq: requests.seq }).from(requests).where(later).limit(1)).length > 0;
    },
  };
}
