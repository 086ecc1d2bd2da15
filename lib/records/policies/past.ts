import { setImmediate } from "node:timers/promises";
import type { Queries } from "@/db/queries/queries";
import type { DecisionRow, RequestRow } from "@/db/rows";
import { amount, counted } from "@/lib/messages/text";
import { isStrict } from "@/lib/model/quorum";
import { isoOrNull, SECOND } from "@/lib/model/time";
import type { Coverage } from "@/lib/model/types/policy";
import type { Past } from "@/lib/policy/replay";
import { type Loaded, loadAll } from "@/lib/records/requests/load";
import { quorumOf } from "@/lib/records/requests/waiting";

const MIB = 1024 * 1024;

/** Rejected ones come first, and from a list of their own, so that no flood of others can push them out. */
const SOURCES = {
  rejected: { query: "newestRejectedSeqs", limit: 2000 },
  decided: { query: "newestDecidedSeqs", limit: 5000 },
  all: { query: "newestSeqs", limit: 5000 },
} as const;

const BUDGET = { ms: 10 * SECOND, size: 128 * MIB };
/** What is read in one turn of the event loop. A larger request is read alone. */
const BATCH = { rows: 100, size: MIB / 2 };
/** Enough for the largest payload with its call; more are results, of many attempts. */
const MAX_REQUEST_SIZE = 10 * MIB;

const SKIPPED = {
  erased: "with an erased payload",
  tooLarge: "over 10 MiB",
  outOfScope: "outside the key's scope",
  unreached: "beyond the limit of 10 seconds and 128 MiB",
};

/** Judges a batch within the time given, and says of each request whether it did. */
type Judge = (requests: Past[], budgetMs: number) => Promise<boolean[]>;

function outcomeOf(row: RequestRow, decisions: DecisionRow[]): Past["outcome"] {
  const said = new Set(decisions.map(({ decision }) => decision));
  if (said.has("reject")) return "rejected";
  if (said.has("edit")) return "edited";
  if (!said.has("approve")) return null;
  return quorumOf(row).needs.some(isStrict) ? "strict" : "approved";
}

function pastOf({ row, contents, decisions }: Loaded): Past {
  // Those of the submission itself: an edit's came later, and the policy will meet what the agent sends.
  const sent = Object.fromEntries(contents.filter(({ entry }) => entry === row.seq).map((one) => [one.name, one.text]));
  const { payload, context, reason, call } = sent;
  return {
    id: row.id,
    agent: row.agent,
    action: row.action,
    run: row.run,
    at: row.createdAt,
    people: [...new Set(decisions.map(({ person }) => person))],
    outcome: outcomeOf(row, decisions),
    contents: payload === undefined ? null : { payload, context, reason, call },
  };
}

function whyUnread({ size, rule }: RequestRow): "tooLarge" | "outOfScope" | undefined {
  if (size > MAX_REQUEST_SIZE) return "tooLarge";
  // The key's scope stopped it, which no policy can change.
  return rule === "scope" ? "outOfScope" : undefined;
}

async function* batchesOf(q: Queries, seqs: number[]): AsyncGenerator<RequestRow[]> {
  for (let start = 0; start < seqs.length; start += BATCH.rows) {
    const page = seqs.slice(start, start + BATCH.rows);
    const rows = await q.requestsBySeq(page);
    let batch: RequestRow[] = [];
    let size = 0;
    for (const row of page.flatMap((seq) => rows.get(seq) ?? [])) {
      size += row.size;
      if (size > BATCH.size && batch.length > 0) {
        yield batch;
        [batch, size] = [[], row.size];
      }
      batch.push(row);
    }
    yield batch;
  }
}

async function loadBatch(q: Queries, rows: RequestRow[]): Promise<Loaded[]> {
  const readable = await loadAll(
    q,
    rows.filter((row) => !whyUnread(row)),
  );
  const unread = rows.filter(whyUnread);
  // A rejection counts against a rule even if its payload is not read.
  const decisions = unread.length > 0 ? await q.decisionsOf(unread.map(({ seq }) => seq)) : [];
  const decisionsOn = (row: RequestRow): DecisionRow[] => decisions.filter(({ request }) => request === row.seq);
  return [...readable, ...unread.map((row) => ({ row, contents: [], decisions: decisionsOn(row) }))];
}

function summaryOf({ judged, rejected, since, more, skipped }: Omit<Coverage, "summary">): string {
  const left = Object.entries(SKIPPED)
    .map(([why, words]) => [skipped[why as keyof typeof SKIPPED], words] as const)
    .flatMap(([number, words]) => (number > 0 ? `${amount(number)} ${words}` : []));
  return [
    since === null
      ? "There was no request to look at."
      : `Looked at ${counted(judged, "request")} back to ${since.slice(0, 10)}; people rejected ${rejected > 0 ? amount(rejected) : "none"} of them.`,
    ...(left.length > 0 ? [`Skipped: ${left.join(", ")}.`] : []),
    ...(more ? ["These are the newest; older ones were not looked at."] : []),
  ].join(" ");
}

/** Hands the newest requests of these kinds to `judge`, a few at a time and within a budget, and says how far it got. */
export async function walkPast(q: Queries, kinds: (keyof typeof SOURCES)[], judge: Judge): Promise<Coverage> {
  const end = performance.now() + BUDGET.ms;
  const seqs = new Set<number>();
  let more = false;
  for (const { query, limit } of kinds.map((kind) => SOURCES[kind])) {
    const found = await q[query](limit + 1);
    more ||= found.length > limit;
    for (const seq of found.slice(0, limit)) seqs.add(seq);
    await setImmediate();
  }
  const skipped = { erased: 0, tooLarge: 0, outOfScope: 0 };
  let [judged, rejected, size] = [0, 0, 0];
  let since: number | undefined;
  for await (const rows of batchesOf(q, [...seqs])) {
    if (performance.now() >= end || size >= BUDGET.size) break;
    const loaded = await loadBatch(q, rows);
    const requests = loaded.map(pastOf);
    const done = await judge(requests, end - performance.now());
    for (const [index, { row }] of loaded.entries()) {
      if (!requests[index]?.contents) skipped[whyUnread(row) ?? "erased"]++;
      else if (done[index]) {
        judged++;
        size += row.size;
        if (requests[index].outcome === "rejected") rejected++;
        since = Math.min(since ?? Infinity, row.createdAt);
      }
    }
    // SQLite answers at once, so without a thread nothing else would get a turn.
    await setImmediate();
  }
  const unreached = seqs.size - judged - skipped.erased - skipped.tooLarge - skipped.outOfScope;
  const coverage = { judged, rejected, since: isoOrNull(since), more, skipped: { ...skipped, unreached } };
  return { ...coverage, summary: summaryOf(coverage) };
}
