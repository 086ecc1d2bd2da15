import { and, eq, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import { ORDER_IN_ACTION, ORDER_IN_AGENT } from "@/db/request-tables";
import type { RequestRow } from "@/db/rows";
import { STATUSES } from "@/lib/model/status";
import type { Status } from "@/lib/model/types/request";
import { boundsOf, type First, mergeCells, ordered, type Span, seqsOfCell, signOf } from "./cells";
import { laneQueries } from "./lanes";
import { manyRows, slot, statement, when } from "./statement";

export interface RequestFilter extends Span {
  statuses?: Status[];
  agent?: string;
  actionKey?: string;
  run?: string;
}

/**
 * Lists of requests, at a cost that does not grow with how many there are. The indexes keep the requests of each agent
 * and status, a cell, in order, and a list merges the cells that its filter names.
 */
export function listingQueries(connection: Connection) {
  const { db, tables, anyOf, each } = connection;
  const { requests, agents } = tables;
  const { lanes, requestsInLanes } = laneQueries(connection);
  const names = statement(() => db.select({ name: agents.name }).from(agents));
  const bySeq = statement(() => db.select().from(requests).where(anyOf(requests.seq, "seqs")));
  const cell = sql`agent = a.value and status = s.value`;
  const reader = (first: First, order: SQL, narrowed?: SQL) =>
    statement(() =>
      db
        .select({ agent: sql<string>`a.value`, seqs: seqsOfCell(sql`requests`, and(cell, narrowed), order, first) })
        .from(sql`${each("agents")} as a, ${each("statuses")} as s`),
    );
  const readers = (first: First) => ({
    all: reader(first, ORDER_IN_AGENT),
    ofAction: reader(first, ORDER_IN_ACTION, sql`action_key = ${slot("actionKey")} and lane is null`),
  });
  const READERS = { oldest: readers("oldest"), newest: readers("newest") };

  /** With an action, it leaves out what waits for a person, which the lanes hold. */
  async function seqsInCells(filter: RequestFilter, first: First, limit: number): Promise<number[]> {
    const { statuses = STATUSES, agent, actionKey } = filter;
    const chosen = agent === undefined ? (await names()).map(({ name }) => name) : [agent];
    const cells = { agents: JSON.stringify(chosen), statuses: JSON.stringify(statuses), actionKey };
    const read = READERS[first][actionKey === undefined ? "all" : "ofAction"];
    const count = chosen.length * statuses.length;
    return mergeCells({ count, read: (values) => read({ ...cells, ...values }) }, filter, first, limit);
  }

  async function inCells(filter: RequestFilter, first: First, limit: number): Promise<RequestRow[]> {
    const seqs = await seqsInCells(filter, first, limit);
    const found = seqs.length === 0 ? [] : await bySeq({ seqs: JSON.stringify(seqs) });
    const rows = found
      .filter(({ status }) => filter.statuses?.includes(status) ?? true)
      .sort((one, other) => signOf(first) * (one.seq - other.seq));
    if (rows.length === seqs.length) return rows;
    // Some changed their status between the two reads, and a short page would pass for the last.
    const rest = { ...filter, [first === "oldest" ? "after" : "before"]: seqs.at(-1) };
    return [...rows, ...(await inCells(rest, first, limit - rows.length))];
  }

  async function inRun(filter: RequestFilter, run: string, first: First, limit: number): Promise<RequestRow[]> {
    // As expressions the others only filter, so the engine stays on the run's index.
    const conditions = and(
      eq(requests.run, run),
      when(filter.statuses, (wanted) => inArray(sql`${requests.status} || ''`, wanted)),
      when(filter.agent, (name) => eq(sql`${requests.agent} || ''`, name)),
      when(filter.actionKey, (key) => eq(sql`${requests.actionKey} || ''`, key)),
      when(filter.before, (seq) => lt(requests.seq, seq)),
      when(filter.after, (seq) => gt(requests.seq, seq)),
    );
    const order = ordered(first, requests.seq);
    return manyRows(db.select().from(requests).where(conditions).orderBy(order).limit(limit));
  }

  return {
    async requests(filter: RequestFilter, first: First, limit: number): Promise<RequestRow[]> {
      const { statuses, agent, actionKey, run, before, after } = filter;
      if (run !== undefined) return inRun(filter, run, first, limit);
      if (actionKey === undefined || statuses?.includes("pending_approval") === false)
        return inCells(filter, first, limit);
      const chosen = (await lanes()).filter(
        (lane) => lane.actionKey === actionKey && lane.agent === (agent ?? lane.agent),
      );
      const waiting = await requestsInLanes(chosen, { first, limit, before, after });
      if (statuses?.length === 1) return waiting;
      const both = new Map([...waiting, ...(await inCells(filter, first, limit))].map((row) => [row.seq, row]));
      return [...both.values()].sort((one, other) => signOf(first) * (one.seq - other.seq)).slice(0, limit);
    },
    newestRejectedSeqs: (limit: number): Promise<number[]> => seqsInCells({ statuses: ["rejected"] }, "newest", limit),
    async lastRequestTimes(agents: string[]): Promise<{ agent: string; at: number }[]> {
      const cells = { agents: JSON.stringify(agents), statuses: JSON.stringify(STATUSES), ...boundsOf({}) };
      const newest = new Map<string, number>();
      for (const { agent, seqs } of await READERS.newest.all({ ...cells, limit: 1 }))
        newest.set(agent, Math.max(newest.get(agent) ?? 0, Number(seqs)));
      const rows = await bySeq({ seqs: JSON.stringify([...newest.values()]) });
      return rows.map(({ agent, createdAt }) => ({ agent, at: createdAt }));
    },
  };
}
