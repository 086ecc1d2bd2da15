import { and, asc, count, desc, eq, gt, inArray, isNotNull, isNull, lt, max, type SQL, sql } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { RequestRow, Row } from "@/db/rows";
import { slot, statement, when } from "./statement";

export type GrantRow = Row<"grants">;

/** A grant, and whether its maker may still decide. */
export interface BackedGrant {
  grant: GrantRow;
  backed: boolean;
}

/** One choice of free fields among the open grants of an agent and action. */
export interface OpenShape {
  agent: string;
  action: string;
  /** Their pointers, as a JSON array. */
  free: string;
  until: number | null;
}

export function grantQueries({ db, tables, anyOf, insert }: Connection) {
  const { contents, grants, requests, users } = tables;
  const backed = sql`case when ${users.revokedAt} is null and ${users.role} in ('admin', 'reviewer') then 1 else 0 end`;
  const withMakers = (condition: SQL | undefined) =>
    db
      .select({ grant: grants, backed: backed.mapWith((bit) => Number(bit) === 1) })
      .from(grants)
      .leftJoin(users, eq(users.email, grants.person))
      .where(condition);
  const byKey = statement(() => withMakers(and(anyOf(grants.key, "keys"), gt(grants.openUntil, slot("now")))));
  const byId = statement(() => withMakers(anyOf(grants.id, "ids")));
  const contentNamed = (name: "fields" | "free"): SQL<string | null> =>
    sql`(select c.text from ${contents} c where c.request = grants.request and c.entry = grants.seq and c.name = ${name})`;
  const waitingOn = (ids: string[]): SQL | undefined =>
    and(
      isNotNull(requests.grantId),
      inArray(requests.grantId, ids),
      eq(requests.status, "approved"),
      eq(requests.approved, 0),
    );

  return {
    saveGrant: (row: GrantRow): Promise<void> => insert("grants", [row], replacing(tables, "grants", "seq")),
    /** Leaves the indexes alone, unless this was the last use. */
    async saveGrantUse({ seq, used, openUntil }: GrantRow): Promise<void> {
      await db
        .update(grants)
        .set(openUntil === null ? { used, openUntil } : { used })
        .where(eq(grants.seq, seq));
    },

    openGrantsByKey: async (keys: string[], now: number): Promise<BackedGrant[]> =>
      keys.length === 0 ? [] : byKey({ keys: JSON.stringify(keys), now }),
    grantsById: async (ids: string[]): Promise<BackedGrant[]> =>
      ids.length === 0 ? [] : byId({ ids: JSON.stringify(ids) }),
    grantsFrom: async (seqs: number[]): Promise<GrantRow[]> =>
      seqs.length === 0 ? [] : db.select().from(grants).where(inArray(grants.request, seqs)),
    /** Also those that are used up, since what they let through may still wait. */
    unendedGrants: async ({ agent, person }: { agent?: string; person?: string }, now: number): Promise<GrantRow[]> =>
      db
        .select()
        .from(grants)
        .where(
          and(
            isNull(grants.ending),
            gt(grants.expiresAt, now),
            when(agent, (name) => eq(grants.agent, name)),
            when(person, (email) => eq(grants.person, email)),
          ),
        ),
    async openShapes(now: number): Promise<OpenShape[]> {
      const free = contentNamed("free").as("free");
      const open = db
        .select({ agent: grants.agent, action: grants.action, free, until: grants.openUntil })
        .from(grants)
        .where(gt(grants.openUntil, now))
        .as("shapes");
      return db
        .select({ agent: open.agent, action: open.action, free: sql<string>`${open.free}`, until: max(open.until) })
        .from(open)
        .where(isNotNull(open.free))
        .groupBy(open.agent, open.action, sql`${open.free}`);
    },
    /** By each grant's `seq`, its fields as JSON for people to read, or null if they were erased. */
    async grantFields(seqs: number[]): Promise<Map<number, string | null>> {
      const fields = db.select({ seq: grants.seq, text: contentNamed("fields") }).from(grants);
      return new Map((await fields.where(inArray(grants.seq, seqs))).map(({ seq, text }) => [seq, text]));
    },
    /** Newest first. With `openAt`, only those that can be used then. */
    async grantPage({ openAt, before }: { openAt?: number; before?: number }, limit: number): Promise<GrantRow[]> {
      // Ordering by an expression keeps the search on the few open ones, however many have ended.
      const order = openAt === undefined ? desc(grants.seq) : desc(sql`${grants.seq} + 0`);
      const conditions = and(
        when(openAt, (now) => gt(grants.openUntil, now)),
        when(before, (seq) => lt(sql`${grants.seq}${sql.raw(openAt === undefined ? "" : " + 0")}`, seq)),
      );
      return db.select().from(grants).where(conditions).orderBy(order).limit(limit);
    },

    /** The requests that these grants let through and that wait to start. */
    grantedWaiting: async (ids: string[], limit: number): Promise<RequestRow[]> =>
      db.select().from(requests).where(waitingOn(ids)).orderBy(asc(requests.grantId), asc(requests.seq)).limit(limit),
    async grantedWaitingCounts(ids: string[]): Promise<Map<string | null, number>> {
      if (ids.length === 0) return new Map();
      const counts = db.select({ id: requests.grantId, waiting: count() }).from(requests);
      return new Map(
        (await counts.where(waitingOn(ids)).groupBy(requests.grantId)).map((row) => [row.id, row.waiting]),
      );
    },
  };
}
