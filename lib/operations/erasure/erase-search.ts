import * as z from "zod";
import { PARTS, withSummary } from "@/lib/model/erasure";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { searchTerms } from "@/lib/model/search-terms";
import type { ErasurePreview, HitCounts, Leftovers, SearchErasure } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { auditFilter, entryFilter } from "@/lib/records/audit/entries";
import { erase, isErasable, slicesToErase } from "@/lib/records/erasure/erase";
import { digestOfHits, findHits, type Hits, isCancellable } from "@/lib/records/erasure/hits";
import { eraseReports, eraseRuns } from "@/lib/records/erasure/runs";
import { scrub } from "@/lib/records/erasure/scrub";
import type { Gate } from "@/lib/records/gate";
import { transition } from "@/lib/records/requests/transition";
import { indexLog } from "@/lib/records/search/index-log";
import { cut, hasTerms } from "@/lib/records/search/pieces";

export const erasurePreviewBody = auditFilter.required({ q: true });

export const searchErasureBody = erasurePreviewBody.extend({
  digest: z.string("must be the digest of a preview").describe("From the preview. It confirms exactly those hits."),
});

type Filter = z.output<typeof erasurePreviewBody>;

/** How long a page or a call of the API works on an index that trails. A command works until it is complete. */
const CATCH_UP_MS = 5000;
const CANCELS_PER_WRITE = 100;
const NAMES_SHOWN = 20;

/** Searches the whole log as it stands, or fails: a hit that the index lacks would survive unnoticed. */
async function searchAll(gate: Gate, filter: Filter, catchUpMs: number): Promise<Hits> {
  const bounded = await entryFilter(gate.store.read, filter);
  const until = performance.now() + catchUpMs;
  const unsearched = await indexLog(gate, () => performance.now() < until);
  if (unsearched > 0)
    throw new Problem(
      "index_behind",
      `The search index still lacks the newest entries of the log (${unsearched}), so an erasure could miss some hits. Try again in a while, or use the command holdpoint erase-search, which waits for the index.`,
    );
  return findHits(gate.store.read, { ...bounded, terms: searchTerms(filter.q) });
}

const catchUpMsFor = (actor: Actor): number => (actor.kind === "cli" ? Infinity : CATCH_UP_MS);

function countsOf({ requests, runs, jobEntries }: Hits): HitCounts {
  return withSummary(requests.length, runs.length, jobEntries.length);
}

async function leftoversOf(gate: Gate, { left, names }: Hits, { q }: Filter): Promise<Leftovers> {
  const { policyText } = await gate.config.current();
  const inPolicy = await hasTerms(await cut([JSON.stringify(policyText)]), searchTerms(q));
  return { left, names: names.slice(0, NAMES_SHOWN), inPolicy };
}

/** Says what erasing a search's hits would do. It changes nothing. */
export async function previewErasure(gate: Gate, actor: Actor, input: unknown): Promise<ErasurePreview> {
  requireAdmin(actor);
  const filter = parseInput(erasurePreviewBody, input);
  const hits = await searchAll(gate, filter, catchUpMsFor(actor));
  return {
    ...countsOf(hits),
    cancels: hits.waiting.map(({ seq, ...request }) => request),
    ...(await leftoversOf(gate, hits, filter)),
    digest: digestOfHits(hits),
  };
}

/** One that has started since it was found is left alone. Returns how many were cancelled. */
async function cancelAll(gate: Gate, actor: Actor, seqs: number[]): Promise<number> {
  let cancelled = 0;
  for (let at = 0; at < seqs.length; at += CANCELS_PER_WRITE) {
    cancelled += await gate.store.write(async (tx) => {
      const rows = [...(await tx.q.requestsBySeq(seqs.slice(at, at + CANCELS_PER_WRITE))).values()].filter(
        isCancellable,
      );
      for (const row of rows) transition(tx, row, { status: "cancelled", code: "cancelled", actor, at: gate.now() });
      return rows.length;
    });
  }
  return cancelled;
}

/**
 * Erases the hits that a preview showed, and fails with `stale_view` if the search now has others. It ends with the
 * same search once more, so that its answer names whatever is still there. The words are stored nowhere.
 */
export async function eraseSearch(gate: Gate, actor: Actor, input: unknown): Promise<SearchErasure> {
  requireAdmin(actor);
  const { digest, ...filter } = parseInput(searchErasureBody, input);
  const hits = await searchAll(gate, filter, catchUpMsFor(actor));
  if (digest !== digestOfHits(hits))
    throw new Problem(
      "stale_view",
      `The hits have changed since they were shown: an erasure would now take ${countsOf(hits).summary || "nothing"}, cancel ${hits.waiting.length} and leave ${hits.left.length}. Look at them again, then confirm.`,
    );

  // First of all, so that none of them starts while the others are erased.
  const cancelled = await cancelAll(
    gate,
    actor,
    hits.waiting.map(({ seq }) => seq),
  );
  let [requests, contents] = [0, 0];
  for (const slice of slicesToErase(hits.requests)) {
    const rows = await gate.store.read.requestsBySeq(slice.map(({ seq }) => seq));
    const erased = await erase(gate, {
      requests: [...rows.values()].filter(isErasable),
      reports: [],
      parts: PARTS,
      actor,
    });
    requests += erased.requests.length;
    contents += erased.contents;
  }
  contents += await eraseRuns(gate, actor, hits.runs);
  contents += await eraseReports(gate, actor, hits.jobEntries);

  const after = await searchAll(gate, filter, Infinity);
  return {
    ...withSummary(requests, hits.runs.length, hits.jobEntries.length),
    cancelled,
    contents,
    ...(await leftoversOf(gate, { ...after, names: hits.names }, filter)),
    newHits: after.requests.length + after.runs.length + after.jobEntries.length,
    lingers: !(await scrub(gate)),
  };
}
