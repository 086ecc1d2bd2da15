import type { Queries } from "@/db/queries/queries";
import type { AuditRow, RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { runKey } from "@/lib/model/runs";
import type { Part } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { eraseGrantsFrom } from "@/lib/records/grants/end";
import { forgetCalls } from "@/lib/records/guards/breaker";
import { MAX_OUTPUT_LENGTH } from "@/lib/records/notify/digest";
import { outputIn } from "@/lib/records/notify/job-news";
import type { News } from "@/lib/records/notify/outbox";

interface Sources {
  requests: RequestRow[];
  reports: AuditRow[];
  /** The `seq` of the requests, of their findings' entries and of the reports. */
  owners: number[];
  parts: Part[];
}

async function eraseMarks(tx: Tx, requests: RequestRow[]): Promise<void> {
  const seqs = new Set(requests.map(({ seq }) => seq));
  for (const run of await tx.q.runsByKey([...new Set(requests.map(({ agent, run }) => runKey(agent, run)))])) {
    if (forgetCalls(run, seqs)) tx.staged.runs.set(run.key, run);
  }
}

/** A retry is refused once an equal write has run. Without its fingerprint, such a write is found only by being pointed to. */
async function keepFromRetries(tx: Tx, requests: RequestRow[]): Promise<void> {
  const written = requests.filter(
    ({ status, connector, readOnly }) => status === "completed" && connector && !readOnly,
  );
  for (const row of await tx.q.unsettledEquals(written.map(({ fingerprint }) => fingerprint))) {
    const successor = written.find(({ fingerprint, entry }) => fingerprint === row.fingerprint && entry > row.seq);
    if (successor) tx.staged.requests.set(row.seq, { ...row, related: successor.id });
  }
}

/** A message that still waits for its channel leaves without the output. */
async function eraseOutputs(tx: Tx, reports: AuditRow[]): Promise<void> {
  const endings = reports.filter(({ type }) => type === "run.finished");
  if (endings.length === 0) return;
  const runs = new Set<string>();
  const quotes: string[] = [];
  for (const { seq, data } of endings) {
    const { agent, run } = JSON.parse(data);
    runs.add(runKey(agent, run));
    await tx.q.forgetOutputHash(agent, run);
    const quote = await outputIn(tx.q, seq, MAX_OUTPUT_LENGTH);
    if (quote) quotes.push(quote);
  }
  for (const { id, draft } of await tx.q.draftsWithOutput()) {
    const { output, ...rest } = JSON.parse(draft);
    // A digest does not say whose outputs it has.
    const isErased =
      rest.event === "digest" ? quotes.some((quote) => output.includes(quote)) : runs.has(runKey(rest.agent, rest.run));
    if (isErased) await tx.q.replaceDraft(id, JSON.stringify(rest));
  }
  await tx.q.rewriteOutbox();
}

/**
 * Messages are drafted before the lock. Says whether these quote an output and something was erased after `erasure`,
 * the latest one at that time. They must then be drafted again, or the copy would outlive the erasure.
 */
export async function mayQuoteErased(q: Queries, news: News[], erasure: number): Promise<boolean> {
  return news.some(({ draft }) => "output" in draft && draft.output) && (await q.erasureMark("latest")) !== erasure;
}

/** Erases the copies of contents, and the hashes of them that have no salt: with one of those, a guess could be confirmed. */
export async function eraseDerived(
  tx: Tx,
  { requests, reports, owners, parts }: Sources,
  by: { actor: Actor; at: number },
): Promise<void> {
  const seqs = requests.map(({ seq }) => seq);
  await tx.q.forgetFindingHashes(owners);
  if (parts.includes("payloads")) {
    await keepFromRetries(tx, requests);
    await tx.q.forgetPayloadHashes(seqs);
    await tx.q.hashIdempotencyKeys(seqs);
    await eraseMarks(tx, requests);
    await eraseGrantsFrom(tx, seqs, by);
  }
  if (parts.includes("results")) {
    await tx.q.forgetResultHashes(seqs);
    await eraseOutputs(tx, reports);
  }
}
