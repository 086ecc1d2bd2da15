import { and, asc, eq, gt, max, sql } from "drizzle-orm";
import type { Connection } from "@/db/engine";
import { ORDER_IN_AGENT } from "@/db/request-tables";
import type { Placed } from "@/db/waiting-index";
import { auditQueries } from "./audit";
import { slot, statement } from "./statement";

const ROWS_PER_READ = 2000;

function readers(connection: Connection) {
  const { db, tables, anyOf } = connection;
  const { audit, requests, queues } = tables;
  const { changedRequests } = auditQueries(connection);
  const placed = {
    seq: requests.seq,
    fingerprint: requests.fingerprint,
    original: requests.original,
    lane: requests.lane,
  };
  const head = statement(() => db.select({ seq: max(audit.seq) }).from(audit));
  const bySeq = statement(() => db.select(placed).from(requests).where(anyOf(requests.seq, "seqs")));
  const among = (seqs: number[]): Promise<Placed[]> => bySeq({ seqs: JSON.stringify(seqs) });
  return {
    head: async (): Promise<number> => (await head())[0]?.seq ?? 0,
    among,
    changed: async (first: number, last: number): Promise<Placed[]> => among(await changedRequests(first, last)),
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

/** The equals among the requests that wait for a person, which the database's own index leaves out. */
export function waitingQueries(connection: Connection) {
  const { index } = connection.waiting;
  const own = readers(connection);
  let outside: ReturnType<typeof readers> | undefined;

  /** Reads outside any transaction, so that nothing that may yet be undone gets into the index. */
  async function load(): Promise<void> {
    outside ??= readers(connection.waiting.reader());
    // Before the rows: one that changes meanwhile has a later entry, and is read again.
    const head = await outside.head();
    if (index.upTo === null || index.upTo > head) {
      for (const { agent } of await outside.agents()) {
        for (let after: number | undefined = 0; after !== undefined; await new Promise(setImmediate)) {
          const rows: Placed[] = await outside.ofAgent({ agent, after });
          for (const row of rows) index.note(row);
          after = rows[ROWS_PER_READ - 1]?.seq;
        }
      }
      index.upTo = head;
    }
    while (index.upTo < head) {
      const last = Math.min(head, index.upTo + ROWS_PER_READ);
      for (const row of await outside.changed(index.upTo + 1, last)) index.note(row);
      index.upTo = last;
    }
  }

  async function catchUp(): Promise<void> {
    while (index.loading) await index.loading.catch(() => {});
    index.loading = load().finally(() => {
      index.loading = null;
    });
    await index.loading;
  }

  return {
    /** Spares a later look-up the reading, during which it may hold the write lock. */
    loadWaitingIndex: catchUp,

    /** For each fingerprint its newest `count` waiting requests, or more. */
    async waitingEqualSeqs(fingerprints: string[], count: number): Promise<number[]> {
      const head = await own.head();
      if (head !== index.upTo) await catchUp();
      const upTo = index.upTo as number;
      let open = fingerprints.filter((fingerprint) => index.candidates(fingerprint));
      // What is left is this transaction's own.
      const rows = head > upTo ? await own.changed(upTo + 1, head) : [];
      const waiting = (fingerprint: string, among: Placed[]): number[] =>
        among.filter((row) => row.lane !== null && row.fingerprint === fingerprint).map(({ seq }) => seq);
      const seqs: number[] = [];
      for (let window = count; open.length > 0; window *= 8) {
        const lists = open.map((fingerprint) => index.candidates(fingerprint)?.slice(-window) ?? []);
        const tested = await own.among(lists.flat());
        open = open.filter((fingerprint, at) => {
          const hits = waiting(fingerprint, tested);
          const needsMore = hits.length < count && lists[at]?.length === window;
          if (!needsMore) seqs.push(...hits);
          return needsMore;
        });
      }
      const ofOwn = fingerprints.flatMap((one) =>
        waiting(one, rows)
          .sort((a, b) => a - b)
          .slice(-count),
      );
      return [...new Set([...seqs, ...ofOwn])];
    },
  };
}
