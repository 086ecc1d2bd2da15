import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Queries } from "@/db/queries/queries";
import type { AuditRow, RequestRow, RunRow } from "@/db/rows";
import { Problem } from "@/lib/model/problem";
import { runKey } from "@/lib/model/runs";
import { pieceTerms } from "@/lib/model/search-terms";
import { sha256 } from "@/lib/model/secrets";
import { isWaiting } from "@/lib/model/status";
import type { LeftRequest, NamedRequest } from "@/lib/model/types/erasure";
import { mayHaveRun } from "@/lib/records/requests/transition";
import { findEntries, type Search } from "@/lib/records/search/find";
import { isErasable } from "./erase";

const ROWS_PER_READ = 500;

/** What a search has found, sorted by what an erasure does with it. */
export interface Hits {
  /** Those that go: the ones that have ended, and the `waiting` ones once they are cancelled. */
  requests: Pick<RequestRow, "seq" | "size">[];
  waiting: (NamedRequest & { seq: number })[];
  left: LeftRequest[];
  runs: RunRow[];
  /** What jobs logged outside any run. */
  jobEntries: AuditRow[];
  /** The names of actions, runs and steps among the hits that have the words. The audit log keeps names for good. */
  names: string[];
}

/** Cancelling it ends it. One that may have run would wait for a person to settle it instead. */
export function isCancellable(row: RequestRow): boolean {
  return isWaiting(row.status) && !mayHaveRun(row);
}

function addRequest(hits: Hits, row: RequestRow): void {
  const { seq, size, id, agent, action, status } = row;
  if (isCancellable(row)) hits.waiting.push({ seq, id, agent, action });
  if (isCancellable(row) || isErasable(row)) hits.requests.push({ seq, size });
  else hits.left.push({ id, agent, action, reason: status === "executing" ? "executing" : "unsettled" });
}

async function* inBatches<Item>(items: Set<Item>): AsyncGenerator<Item[]> {
  const all = [...items];
  for (let at = 0; at < all.length; at += ROWS_PER_READ) {
    yield all.slice(at, at + ROWS_PER_READ);
    await letOthersRun();
  }
}

async function refuseUnreadable(q: Queries, owner: number): Promise<never> {
  const id = (await q.requestIds([owner])).get(owner);
  const what = id ? `the request ${id}` : `the run in audit entry ${owner}`;
  throw new Problem(
    "index_behind",
    `Holdpoint cannot search the contents of ${what}, so an erasure could miss them. Erase that one by itself first.`,
  );
}

/** The requests, runs and job entries behind the very entries that the audit log's search lists. */
export async function findHits(q: Queries, search: Search): Promise<Hits> {
  const hits: Hits = { requests: [], waiting: [], left: [], runs: [], jobEntries: [], names: [] };
  const [requests, runs, names] = [new Set<number>(), new Set<string>(), new Set<string>()];
  for await (const entries of findEntries(
    q,
    { ...search, onUnreadable: (owner) => refuseUnreadable(q, owner) },
    "oldest",
  )) {
    for (const entry of entries) {
      const { agent, action, run, name, foundIn } = JSON.parse(entry.data);
      for (const text of [action, run, name]) if (text !== undefined) names.add(text);
      // A finding in a request goes with that request.
      const request = entry.request ?? (foundIn && (await q.request(foundIn))?.seq);
      if (request) requests.add(request);
      else if (run === undefined) hits.jobEntries.push(entry);
      else runs.add(runKey(agent, run));
    }
  }
  for await (const seqs of inBatches(requests)) {
    const rows = await q.requestsBySeq(seqs);
    for (const seq of seqs) addRequest(hits, rows.get(seq) as RequestRow);
  }
  for await (const keys of inBatches(runs)) hits.runs.push(...(await q.runsByKey(keys)));
  for await (const some of inBatches(names)) {
    for (const name of some) {
      const present = pieceTerms(JSON.stringify(name), 0);
      if (search.terms.every((term) => present.includes(term))) hits.names.push(name);
    }
  }
  return hits;
}

/** Stands for these hits and what would become of each. It is made without the words, so it cannot confirm them. */
export function digestOfHits({ requests, waiting, left, runs, jobEntries }: Hits): string {
  const seqs = [requests, waiting, runs, jobEntries].map((rows) => rows.map(({ seq }) => seq).sort((a, b) => a - b));
  return sha256(JSON.stringify([seqs, left.map(({ id }) => id)]));
}
