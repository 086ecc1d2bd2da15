import { setImmediate as nextTurn } from "node:timers/promises";
import { and, asc, eq, gt, isNotNull, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import { ORDER_IN_AGENT } from "@/db/request-tables";
import { type Link, type Placed, WaitingIndex } from "@/db/waiting-index";
import { CHAIN_START } from "@/lib/model/chain";
import { auditQueries } from "./audit";
import { slot, statement } from "./statement";

const ROWS_PER_READ = 2000;
/** The most entries that a look-up reads to make up for what the index lacks. */
const MAX_BEHIND = 10_000;

function readers(connection: Connection) {
  const { db, tables, anyOf, each } = connection;
  const { audit, requests, queues } = tables;
  const { changedRequests } = auditQueries(connection);
  const placed = { seq: requests.seq, fingerprint: requests.fingerprint, lane: requests.lane };
  const link = { seq: audit.seq, hash: audit.hash };
  const head = statement(() => db.select(link).from(audit).where(sql`seq = (select max(seq) from audit)`));
  const entry = statement(() =>
    db
      .select(link)
      .from(audit)
      .where(eq(audit.seq, slot("seq"))),
  );
  const linkAt = async (seq: number): Promise<Link> => (await entry({ seq }))[0] ?? { seq, hash: "" };
  const bySeq = statement(() => db.select(placed).from(requests).where(anyOf(requests.seq, "seqs")));
  const among = (seqs: number[]): Promise<Placed[]> => bySeq({ seqs: JSON.stringify(seqs) });
  return {
    head: async (): Promise<Link> => (await head())[0] ?? { seq: 0, hash: CHAIN_START },
    linkAt,
    /** False once the database has been put back under a running process, as by a switch to a replica that lagged. */
    has: async ({ seq, hash }: Link): Promise<boolean> => seq === 0 || (await linkAt(seq)).hash === hash,
    among,
    changed: async (after: number, last: number): Promise<Placed[]> => among(await changedRequests(after + 1, last)),
    /** Goes through all that wait. */
    scan: statement(() =>
      db
        .select(placed)
        .from(requests)
        .where(and(isNotNull(requests.lane), sql`fingerprint in (select value from ${each("fingerprints")})`)),
    ),
    agents: statement(() => db.selectDistinct({ agent: queues.agent }).from(queues)),
    ofAgent: statement(() =>
      db
        .select(placed)
        .from(requests)
        .where(
          and(eq(requests.agent, slot("agent")), sql`status = 'pending_approval'`, gt(ORDER_IN_AGENT, slot("after"))),
        )
        .orderBy(asc(ORDER_IN_AGENT))
        .limit(ROWS_PER_READ),
    ),
  };
}

type Readers = ReturnType<typeof readers>;

async function loadIndex(read: Readers): Promise<WaitingIndex> {
  const index = new WaitingIndex();
  // Before the rows: one that changes meanwhile has a later entry, and is read again.
  index.upTo = await read.head();
  for (const { agent } of await read.agents()) {
    for (let after: number | undefined = 0; after !== undefined; await nextTurn()) {
      const rows: Placed[] = await read.ofAgent({ agent, after });
      for (const row of rows) index.note(row);
      after = rows[ROWS_PER_READ - 1]?.seq;
    }
  }
  return index;
}

/** The rows of the newest candidates, as many as it takes to find `count` that do wait with each fingerprint. */
async function checked(read: Readers, index: WaitingIndex, fingerprints: string[], count: number): Promise<Placed[]> {
  const rows = new Map<number, Placed>();
  let open = fingerprints.filter((fingerprint) => index.candidates(fingerprint));
  for (let window = count; open.length > 0; window *= 8) {
    const lists = open.map((fingerprint) => index.candidates(fingerprint)?.slice(-window) ?? []);
    for (const row of await read.among(lists.flat())) if (row.lane !== null) rows.set(row.seq, row);
    open = open.filter((fingerprint, at) => {
      const list = lists[at] as number[];
      return list.length === window && list.filter((seq) => rows.get(seq)?.fingerprint === fingerprint).length < count;
    });
  }
  return [...rows.values()];
}

function newestOf(rows: Placed[], fingerprints: string[], count: number): number[] {
  const found = new Map(fingerprints.map((fingerprint) => [fingerprint, new Set<number>()]));
  for (const { seq, fingerprint, lane } of rows.sort((one, other) => other.seq - one.seq)) {
    const seqs = found.get(fingerprint);
    if (lane !== null && seqs && seqs.size < count) seqs.add(seq);
  }
  return [...found.values()].flatMap((seqs) => [...seqs]);
}

/** The equals among the requests that wait for a person, which the database's own index leaves out. */
export function waitingQueries(connection: Connection) {
  const { waiting } = connection;
  const own = readers(connection);
  let outside: Readers | undefined;

  return {
    /** Loads the index, or adds what other processes have committed. Only a server has use for that. */
    async loadWaitingIndex(): Promise<void> {
      // Outside any transaction, so that nothing that may yet be undone gets into the index.
      outside ??= readers(waiting.reader());
      const head = await outside.head();
      const { index } = waiting;
      if (head.hash === index.upTo?.hash) return;
      if (!index.upTo || !(await outside.has(index.upTo))) {
        waiting.index = await loadIndex(outside);
        return;
      }
      for (let from = index.upTo; from.seq < head.seq; from = index.upTo) {
        const to = await outside.linkAt(Math.min(head.seq, from.seq + ROWS_PER_READ));
        index.follow(from, to, await outside.changed(from.seq, to.seq));
        await nextTurn();
      }
    },

    /**
     * For each fingerprint its newest `count` waiting requests. It changes nothing and uses no other connection, for
     * it may hold the write lock. `end` is the end of the log, if the caller knows it.
     */
    async waitingEqualSeqs(fingerprints: string[], count: number, end?: Link): Promise<number[]> {
      const head = end ?? (await own.head());
      const { index } = waiting;
      const { upTo } = index;
      let rows: Placed[];
      if (upTo?.hash === head.hash) {
        rows = await checked(own, index, fingerprints, count);
      } else if (upTo && head.seq - upTo.seq <= MAX_BEHIND && (await own.has(upTo))) {
        // The index lacks this transaction's earlier steps, and the latest commits of other processes.
        rows = [...(await own.changed(upTo.seq, head.seq)), ...(await checked(own, index, fingerprints, count))];
      } else {
        rows = await own.scan({ fingerprints: JSON.stringify(fingerprints) });
      }
      return rows.length === 0 ? [] : newestOf(rows, fingerprints, count);
    },
  };
}
