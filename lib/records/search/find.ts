import type { EntryFilter } from "@/db/queries/audit";
import type { First } from "@/db/queries/cells";
import type { Queries } from "@/db/queries/queries";
import type { AuditRow } from "@/db/rows";
import { PIECES_PER_REQUEST } from "@/db/search-index";
import { ONE_OF_SEVERAL } from "@/lib/model/search-terms";
import { hasTerms, ownerOf, piecesOf } from "./pieces";

export type Search = EntryFilter & {
  before: number;
  terms: string[];
  /** Called for an owner whose contents can be neither indexed nor read. Without it, the search leaves them out. */
  onUnreadable?(owner: number): Promise<never>;
};

/** Up to so many matching requests are listed, and their entries looked up. With more, the log is read and each entry's request is tested. */
const FEW = 2000;
/** How many requests such a test loads at once. It divides the span of either engine. */
const BLOCK = 2 ** 14;
const CACHED_BLOCKS = 32;
/** These bound how long one query keeps the event loop. */
const ENTRIES_PER_SCAN = 20_000;
const KEYS_PER_READ = 1000;
const ROWS_PER_READ = 200;
/** Common words fill a page from so few entries. Each further read takes twice as many. */
const KEYS_AT_FIRST = 125;

const ALL = Number.MAX_SAFE_INTEGER;

/** SQLite answers without ever yielding to the event loop, and agents are waiting. */
const letOthersRun = (): Promise<void> => new Promise(setImmediate);

/** The matching owners among `count` from `first` on. If `cut`, there may be more than these. */
async function requestsIn(
  q: Queries,
  { terms, onUnreadable }: Search,
  { first, count, limit = ALL }: { first: number; count: number; limit?: number },
): Promise<{ found: Set<number>; cut: boolean }> {
  const range = { from: first * PIECES_PER_REQUEST, to: (first + count) * PIECES_PER_REQUEST };
  const whole = await q.matchingPieces(terms, range, limit);
  // In a long text, each term may be in another piece.
  let spread: Set<number> | undefined;
  for (const term of terms.length > 1 ? terms : []) {
    const having = (await q.matchingPieces([term, ONE_OF_SEVERAL], range, ALL)).map(ownerOf);
    spread = new Set(having.filter((request) => spread?.has(request) ?? true));
    if (spread.size === 0) break;
  }
  const found = new Set([...whole.map(ownerOf), ...(spread ?? [])]);
  // The index lacks what an unfinished erasure has taken out, and what the indexer has set aside.
  for (const owner of await q.searchGapsIn(first, first + count - 1)) {
    const pieces = await piecesOf(q, [owner]);
    if (await hasTerms(pieces, terms).catch(() => onUnreadable?.(owner))) found.add(owner);
  }
  await letOthersRun();
  return { found, cut: whole.length === limit };
}

/** The newest matching requests, and whether those are all. */
async function newestRequests(q: Queries, search: Search): Promise<{ requests: number[]; all: boolean }> {
  const { before } = search;
  const span = await q.searchSpan();
  let requests: number[] = [];
  for (let first = before - (before % span); first >= 0; first -= span) {
    const { found, cut } = await requestsIn(q, search, { first, count: span, limit: FEW });
    requests = requests.concat([...found]);
    if (cut || requests.length > FEW) return { requests, all: false };
  }
  return { requests, all: true };
}

/** Reads the entries that pass the other filters, and gives those whose request matches. No newer request than `newest` does. */
async function* scan(q: Queries, search: Search, first: First, newest: number): AsyncGenerator<number[]> {
  const blocks = new Map<number, Set<number>>();
  const matches = async (request: number): Promise<boolean> => {
    const start = request - (request % BLOCK);
    if (!blocks.has(start)) {
      if (blocks.size === CACHED_BLOCKS) blocks.clear();
      blocks.set(start, (await requestsIn(q, search, { first: start, count: BLOCK })).found);
    }
    return blocks.get(start)?.has(request) === true;
  };
  let limit = KEYS_AT_FIRST;
  for (let { after = 0, before } = search; before - after > 1; await letOthersRun()) {
    const window =
      first === "oldest"
        ? { after, before: Math.min(before, after + ENTRIES_PER_SCAN) }
        : { before, after: Math.max(after, before - ENTRIES_PER_SCAN) };
    const { keys, reached } = await q.entryKeys({ ...search, ...window }, newest, first, limit);
    limit = Math.min(2 * limit, KEYS_PER_READ);
    const seqs: number[] = [];
    for (const { seq, request } of keys) if (await matches(request)) seqs.push(seq);
    yield seqs;
    if (first === "oldest") after = reached ?? window.before - 1;
    else before = reached ?? window.after + 1;
  }
}

async function* candidates(q: Queries, search: Search, first: First): AsyncGenerator<number[]> {
  const { requests, all } = await newestRequests(q, search);
  if (!all)
    return yield* scan(
      q,
      search,
      first,
      requests.reduce((a, b) => Math.max(a, b)),
    );
  yield await q.entrySeqsOf(requests, search, first);
}

/** The entries that pass the filters and whose owner has a text with every term, a few at a time. */
export async function* findEntries(q: Queries, search: Search, first: First): AsyncGenerator<AuditRow[]> {
  for await (const seqs of candidates(q, search, first)) {
    for (let at = 0; at < seqs.length; at += ROWS_PER_READ) {
      yield await q.entriesAmong(seqs.slice(at, at + ROWS_PER_READ), search, first);
      await letOthersRun();
    }
  }
}
