import {
  and,
  asc,
  between,
  count,
  desc,
  eq,
  gt,
  inArray,
  isNotNull,
  lt,
  lte,
  max,
  min,
  type SQL,
  sql,
} from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { AuditRow, JobRunRow, RequestRow, Row } from "@/db/rows";
import { HOUR } from "@/lib/model/time";
import { slot, statement } from "./statement";
import type { Piece } from "./usage";

export type CursorRow = Row<"notifyCursor">;
export type ChannelRow = Row<"channels">;
export type OutboxRow = Row<"outbox">;
export type AlertRow = Row<"alerts">;

/** How many requests there are of some kind, and the oldest of them. */
export interface Sample {
  count: number;
  rows: RequestRow[];
}

/** Where something was counted against the limits. `refusedBy` is the limit that said no. */
export interface Activity {
  agent: string;
  run: string;
  refusedBy: string | null;
  at: number;
}

/** A reminder comes when a quarter of the request's time is left, and no earlier than this. */
const MAX_LEAD_MS = HOUR;

const SET_PACE =
  "on conflict (channel, topic) do update set next_at = excluded.next_at, rested_at = excluded.rested_at";

/** What a piece of the audit log has to tell. Whatever can come in floods is added up in SQL. */
function feedQueries({ db, tables }: Connection) {
  const { audit, requests, steps, jobRuns } = tables;
  const within = ({ first, last }: Piece): SQL => between(audit.seq, first, last);
  const number = (value: SQL): SQL<number> => value.mapWith(Number);
  // As an expression the status only filters, so that the range beside it is the index that is used.
  const isPending = sql`${requests.status} || '' = 'pending_approval'`;
  const quarter = sql`(${requests.expiresAt} - ${requests.createdAt}) / 4`;
  const lead = sql.raw(String(MAX_LEAD_MS));
  const remindAt = sql`(${requests.expiresAt} - case when ${quarter} < ${lead} then ${quarter} else ${lead} end)`;
  const toRemind = and(
    between(requests.deadlineAt, slot("after"), slot("horizon")),
    isPending,
    sql`${remindAt} > ${slot("after")} and ${remindAt} <= ${slot("upTo")}`,
    // One that was held later than that has only just been announced.
    lt(requests.updatedAt, remindAt),
  );
  const anyToRemind = statement(() => db.select({ seq: requests.seq }).from(requests).where(toRemind).limit(1));
  const reminderSpan = (after: number, upTo: number) => ({ after, upTo, horizon: upTo + MAX_LEAD_MS });

  function sampler(which: SQL | undefined): (values: object, limit: number) => Promise<Sample> {
    const total = statement(() => db.select({ count: count() }).from(requests).where(which));
    // By an expression, or the engine may walk the whole table in order to spare itself the sorting.
    const byAge = sql`${requests.seq} + 0`;
    const oldest = statement(() => db.select().from(requests).where(which).orderBy(byAge).limit(slot("limit")));
    return async (values, limit) => ({
      rows: await oldest({ ...values, limit }),
      count: (await total({ ...values }))[0]?.count ?? 0,
    });
  }
  const [first, last] = [slot("first"), slot("last")];
  const expiries = and(between(audit.seq, first, last), eq(audit.outcome, "expired"));
  const having = (entry: SQL | undefined): SQL =>
    inArray(requests.seq, db.select({ seq: audit.request }).from(audit).where(entry));
  // By the entry that held it: its latest may be one approval of several, which is no news.
  const isHeld = and(isPending, having(and(between(audit.seq, first, last), eq(audit.outcome, "pending_approval"))));
  const held = sampler(isHeld);
  const firstExpiry = statement(() =>
    db
      .select({ at: number(min(requests.expiresAt)) })
      .from(requests)
      .where(isHeld),
  );
  const expired = sampler(having(expiries));
  const escalated = sampler(having(and(between(audit.seq, first, last), eq(audit.type, "request.escalated"))));
  const reminded = sampler(toRemind);

  return {
    /** The statuses that requests took. */
    async outcomesIn(piece: Piece): Promise<Set<string | null>> {
      const rows = await db.selectDistinct({ outcome: audit.outcome }).from(audit).where(within(piece));
      return new Set(rows.map(({ outcome }) => outcome));
    },
    firstEntriesOf: async (piece: Piece, types: string[], limit: number): Promise<AuditRow[]> =>
      db
        .select()
        .from(audit)
        .where(and(within(piece), inArray(audit.type, types)))
        .orderBy(asc(audit.seq))
        .limit(limit),
    /** Those that were held in the piece, and still are. */
    stillHeld: (piece: Piece, limit: number): Promise<Sample> => held(piece, limit),
    firstExpiryOfHeld: async (piece: Piece): Promise<number | null> => (await firstExpiry({ ...piece }))[0]?.at ?? null,
    escalatedIn: (piece: Piece, limit: number): Promise<Sample> => escalated(piece, limit),
    expiredIn: (piece: Piece, limit: number): Promise<Sample> => expired(piece, limit),
    /** Those that still wait, and whose reminder fell due in that time. */
    toRemind: (after: number, upTo: number, limit: number): Promise<Sample> =>
      reminded(reminderSpan(after, upTo), limit),
    anyToRemind: async (after: number, upTo: number): Promise<boolean> =>
      (await anyToRemind(reminderSpan(after, upTo))).length > 0,

    /** The requests that came to need attention in the piece and still do. `seq` is the oldest of a group. */
    async faultsIn(piece: Piece) {
      const group = { connector: requests.connector, agent: requests.agent, fault: requests.attention };
      return db
        .select({ ...group, count: count(), seq: number(min(requests.seq)), last: number(max(audit.seq)) })
        .from(audit)
        .innerJoin(requests, and(eq(requests.seq, audit.request), eq(requests.entry, audit.seq)))
        .where(and(within(piece), isNotNull(requests.attention)))
        .groupBy(...Object.values(group))
        .orderBy(min(audit.seq));
    },
    /** A person's word that something ran is no success of its connector. */
    async successesIn(piece: Piece) {
      const group = { connector: requests.connector, agent: requests.agent };
      return db
        .select({ ...group, first: number(min(audit.seq)), last: number(max(audit.seq)) })
        .from(audit)
        .innerJoin(requests, eq(requests.seq, audit.request))
        .where(and(within(piece), eq(audit.type, "request.completed")))
        .groupBy(...Object.values(group));
    },
    /** Without `byRun`, each agent has one row for all its runs. */
    async activityIn(piece: Piece, byRun: boolean): Promise<Activity[]> {
      const of = (table: typeof requests | typeof steps, rule: typeof requests.guardRule | typeof steps.rule) => {
        const refusedBy = sql<string | null>`case when ${table.code} = 'limit' then ${rule} end`;
        const run = byRun ? table.run : sql<string>`min(${table.run})`;
        const group = [table.agent, refusedBy, ...(byRun ? [table.run] : [])];
        return { fields: { agent: table.agent, run, refusedBy, at: number(max(audit.at)) }, group };
      };
      const [ofRequests, ofSteps] = [of(requests, requests.guardRule), of(steps, steps.rule)];
      const asked = await db
        .select(ofRequests.fields)
        .from(audit)
        .innerJoin(requests, eq(requests.seq, audit.request))
        .where(and(within(piece), eq(requests.dryRun, 0)))
        .groupBy(...ofRequests.group);
      const reported = await db
        .select(ofSteps.fields)
        .from(audit)
        .innerJoin(steps, eq(steps.entry, audit.seq))
        .where(within(piece))
        .groupBy(...ofSteps.group);
      return [...asked, ...reported];
    },
    /** Of the runs that ended in that time. `startedAfter` keeps older history from being read. */
    jobOutcomesBetween: async (
      from: number,
      to: number,
      startedAfter: number,
    ): Promise<{ job: string; outcome: JobRunRow["outcome"]; count: number; last: number }[]> =>
      db
        .select({ job: jobRuns.job, outcome: jobRuns.outcome, count: count(), last: number(max(jobRuns.seq)) })
        .from(jobRuns)
        .where(and(gt(jobRuns.startedAt, startedAfter), gt(jobRuns.endedAt, from), lte(jobRuns.endedAt, to)))
        .groupBy(jobRuns.outcome, jobRuns.job),
  };
}

function outboxQueries({ db, tables, insert, anyOf }: Connection) {
  const { notifyCursor, channels, outbox, paces, alerts } = tables;
  const cursor = statement(() => db.select().from(notifyCursor));
  const allChannels = statement(() => db.select().from(channels));
  const isDue = and(lte(outbox.dueAt, slot("now")), lte(outbox.retryAt, slot("now")));
  const dueChannels = statement(() =>
    db
      .selectDistinct({ name: outbox.channel })
      .from(outbox)
      .innerJoin(channels, eq(channels.name, outbox.channel))
      .where(and(isDue, lte(channels.restUntil, slot("now")))),
  );
  const firstDue = statement(() =>
    db
      .select()
      .from(outbox)
      .where(and(eq(outbox.channel, slot("channel")), isDue))
      .orderBy(asc(outbox.position))
      .limit(1),
  );
  const alertsOn = statement(() => db.select().from(alerts).where(anyOf(alerts.subject, "subjects")));
  const inTopic = (channel: string, topic: string): SQL | undefined =>
    and(eq(outbox.channel, channel), eq(outbox.topic, topic));

  return {
    notifyCursor: async (): Promise<CursorRow | undefined> => (await cursor())[0],
    saveNotifyCursor: (row: CursorRow): Promise<void> =>
      insert("notifyCursor", [row], replacing(tables, "notifyCursor", "id")),
    /** Forgets all that waits and all that has been said. */
    async clearNotices(): Promise<void> {
      for (const table of [notifyCursor, outbox, paces, alerts]) await db.delete(table);
    },

    channels: (): Promise<ChannelRow[]> => allChannels(),
    channel: async (name: string): Promise<ChannelRow | undefined> =>
      (await allChannels()).find((row) => row.name === name),
    saveChannel: (row: ChannelRow): Promise<void> => insert("channels", [row], replacing(tables, "channels", "name")),
    async deleteChannel(name: string): Promise<void> {
      await db.delete(channels).where(eq(channels.name, name));
      await db.delete(outbox).where(eq(outbox.channel, name));
      await db.delete(paces).where(eq(paces.channel, name));
    },

    dueChannels: async (now: number): Promise<string[]> => (await dueChannels({ now })).map(({ name }) => name),
    firstDueMessage: async (channel: string, now: number): Promise<OutboxRow | undefined> =>
      (await firstDue({ channel, now }))[0],
    async messageOfTopic(channel: string, topic: string, which: "oldest" | "newest"): Promise<OutboxRow | undefined> {
      const order = (which === "oldest" ? asc : desc)(outbox.position);
      return (await db.select().from(outbox).where(inTopic(channel, topic)).orderBy(order).limit(1))[0];
    },
    lastPosition: async (): Promise<number> =>
      (await db.select({ last: max(outbox.position) }).from(outbox))[0]?.last ?? 0,
    saveMessage: (row: OutboxRow): Promise<void> => insert("outbox", [row], replacing(tables, "outbox", "id")),
    deleteMessage: async (id: string): Promise<void> => void (await db.delete(outbox).where(eq(outbox.id, id))),
    /** Deletes a channel's messages that were due by that time, and says how many there were. */
    async dropMessages(channel: string, dueBy: number): Promise<number> {
      const old = and(eq(outbox.channel, channel), lte(outbox.dueAt, dueBy));
      return (await db.delete(outbox).where(old).returning({ id: outbox.id })).length;
    },
    /** For one topic, or for all of the channel. */
    async setRetryAt(retryAt: number, channel: string, topic?: string): Promise<void> {
      const which = topic === undefined ? eq(outbox.channel, channel) : inTopic(channel, topic);
      await db.update(outbox).set({ retryAt }).where(which);
    },
    async waitingMessages() {
      const nextAt = sql`min(case when ${outbox.retryAt} > ${outbox.dueAt} then ${outbox.retryAt} else ${outbox.dueAt} end)`;
      const group = { channel: outbox.channel, event: outbox.event };
      return db
        .select({
          ...group,
          count: count(),
          attempts: max(outbox.attempts).mapWith(Number),
          nextAt: nextAt.mapWith(Number),
        })
        .from(outbox)
        .groupBy(...Object.values(group))
        .orderBy(min(outbox.position));
    },

    async pace(channel: string, topic: string): Promise<Row<"paces"> | undefined> {
      const key = and(eq(paces.channel, channel), eq(paces.topic, topic));
      return (await db.select().from(paces).where(key))[0];
    },
    savePace: (row: Row<"paces">): Promise<void> => insert("paces", [row], SET_PACE),

    alertsOn: async (subjects: string[]): Promise<AlertRow[]> =>
      subjects.length === 0 ? [] : alertsOn({ subjects: JSON.stringify(subjects) }),
    /** Replaces all that is stored about these subjects, and drops what has run out. */
    async saveAlerts(subjects: string[], rows: AlertRow[], now: number): Promise<void> {
      await db.delete(alerts).where(lte(alerts.until, now));
      await db
        .delete(alerts)
        .where(anyOf(alerts.subject, "subjects"))
        .execute({ subjects: JSON.stringify(subjects) });
      if (rows.length > 0) await insert("alerts", rows);
    },
  };
}

export function notifyQueries(connection: Connection) {
  return { ...feedQueries(connection), ...outboxQueries(connection) };
}
