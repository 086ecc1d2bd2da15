import { asc, desc, lte, type Placeholder, type SQL, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import { type Queue, queueOf } from "@/db/lanes";
import { ORDER_IN_LANE } from "@/db/request-tables";
import type { RequestRow } from "@/db/rows";
import { slot, statement } from "./statement";

export interface Lane extends Queue {
  lane: string;
  pending: number;
  /** That of one of its requests, which stands for all; null where any one reviewer is enough. */
  quorum: string | null;
}

export interface Stretch {
  first: "oldest" | "newest";
  limit: number;
  /** The most that one lane adds. */
  perLane?: number;
  /** Bounds on `seq`, both exclusive. */
  before?: number;
  after?: number;
}

/** The requests that wait for a person, at a cost that does not grow with how many do. */
export function laneQueries({ db, tables, anyOf, each }: Connection) {
  const { requests, queues, lanes } = tables;
  const allQueues = statement(() => db.select().from(queues));
  const strictLanes = statement(() =>
    db
      .select({
        queue: lanes.queue,
        lane: lanes.lane,
        pending: lanes.pending,
        quorum: sql<
          string | null
        >`(select r.quorum from requests r where r.lane = lanes.lane order by ${ORDER_IN_LANE} limit 1)`,
      })
      .from(lanes),
  );
  const readers = (first: Stretch["first"]) => {
    const order = (first === "oldest" ? asc : desc)(ORDER_IN_LANE);
    const within = (lane: SQL | Placeholder): SQL =>
      sql`lane = ${lane} and ${ORDER_IN_LANE} > ${slot("after")} and ${ORDER_IN_LANE} < ${slot("before")}`;
    const head = sql`(select seq from requests where ${within(sql`l.value`)} order by ${order} limit 1)`;
    return {
      heads: statement(() =>
        db.select({ lane: sql<string>`l.value`, seq: head.mapWith(Number) }).from(sql`${each("lanes")} as l`),
      ),
      seqs: statement(() =>
        db
          .select({ seq: requests.seq })
          .from(requests)
          .where(within(slot("lane")))
          .orderBy(order)
          .limit(slot("limit")),
      ),
    };
  };
  const READERS = { oldest: readers("oldest"), newest: readers("newest") };
  const bySeq = statement(() => db.select().from(requests).where(anyOf(requests.seq, "seqs")));
  const toEscalate = statement(() =>
    db
      .select({ seq: requests.seq })
      .from(requests)
      .where(lte(requests.escalateAt, slot("now")))
      .orderBy(asc(requests.escalateAt))
      .limit(slot("limit")),
  );

  return {
    async lanes(): Promise<Lane[]> {
      const plain = new Map((await allQueues()).map((queue) => [queueOf(queue), queue]));
      const found: Lane[] = [];
      for (const { queue: name, ...lane } of await strictLanes()) {
        const queue = plain.get(name);
        if (!queue) continue;
        queue.pending -= lane.pending;
        found.push({ ...queue, ...lane });
      }
      for (const [lane, queue] of plain) if (queue.pending > 0) found.push({ ...queue, lane, quorum: null });
      return found;
    },

    /** Merges the lanes. It reads one only while that can still add to the page. */
    async requestsInLanes(
      chosen: Lane[],
      { first, limit, perLane = limit, ...bounds }: Stretch,
    ): Promise<RequestRow[]> {
      const { heads, seqs } = READERS[first];
      const sign = first === "oldest" ? 1 : -1;
      const inOrder = (one: { seq: number }, other: { seq: number }): number => sign * (one.seq - other.seq);
      const span = { after: bounds.after ?? 0, before: bounds.before ?? Number.MAX_SAFE_INTEGER };
      const starts = await heads({ ...span, lanes: JSON.stringify(chosen.map(({ lane }) => lane)) });
      let page: { seq: number }[] = [];
      for (const start of starts.filter(({ seq }) => seq !== null).sort(inOrder)) {
        const last = page[limit - 1];
        if (last && inOrder(start, last) > 0) break;
        page = [...page, ...(await seqs({ ...span, lane: start.lane, limit: perLane }))].sort(inOrder).slice(0, limit);
      }
      const rows = await bySeq({ seqs: JSON.stringify(page.map(({ seq }) => seq)) });
      return rows.filter((row) => row.lane !== null).sort(inOrder);
    },

    /** Whether a rule says who decides any of the requests that wait. */
    anyWaitsByQuorum: async (): Promise<boolean> =>
      (await toEscalate({ now: Number.MAX_SAFE_INTEGER, limit: 1 })).length > 0 || (await strictLanes()).length > 0,
    seqsToEscalate: async (now: number, limit: number): Promise<number[]> =>
      (await toEscalate({ now, limit })).map((row) => row.seq),
  };
}
