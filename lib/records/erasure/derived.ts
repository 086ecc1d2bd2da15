import type { AuditRow, RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { runKey } from "@/lib/model/runs";
import type { Part } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { eraseGrantsFrom } from "@/lib/records/grants/end";
import { forgetCalls } from "@/lib/records/guards/breaker";
import { MAX_OUTPUT_LENGTH } from "@/lib/records/notify/digest";
import { outputOf } from "@/lib/records/notify/job-news";

interface Sources {
  requests: RequestRow[];
  reports: AuditRow[];
  /** The entries of the reports, and of the findings in the requests. */
  loose: number[];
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
  const runs: { agent: string; run: string }[] = reports
    .filter(({ type }) => type === "run.finished")
    .map(({ data }) => JSON.parse(data));
  if (runs.length === 0) return;
  for (const { agent, run } of runs) await tx.q.forgetOutputHash(agent, run);
  for (const { id, draft } of await tx.q.draftsWithOutput()) {
    const { output, ...rest } = JSON.parse(draft);
    for (const { agent, run } of runs) {
      // A digest does not say whose outputs it has.
      const inDigest = rest.event === "digest" && (await outputOf(tx.q, agent, run, MAX_OUTPUT_LENGTH));
      if (inDigest ? output.includes(inDigest) : agent === rest.agent && run === rest.run)
        await tx.q.replaceDraft(id, JSON.stringify(rest));
    }
  }
  await tx.q.rewriteOutbox();
}

/** Erases the copies of contents, and the hashes of them that have no salt: with one of those, a guess could be confirmed. */
export async function eraseDerived(
  tx: Tx,
  { requests, reports, loose, parts }: Sources,
  by: { actor: Actor; at: number },
): Promise<void> {
  const seqs = requests.map(({ seq }) => seq);
  await tx.q.forgetFindingHashes(loose);
  if (parts.includes("payloads")) {
    await keepFromRetries(tx, requests);
    await tx.q.forgetPayloadHashes(seqs);
    await eraseMarks(tx, requests);
    await eraseGrantsFrom(tx, seqs, by);
  }
  if (parts.includes("results")) {
    await tx.q.forgetResultHashes(seqs);
    await eraseOutputs(tx, reports);
  }
}
