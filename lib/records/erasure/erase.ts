import type { AuditRow, RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { partsOf, writeRanges } from "@/lib/model/erasure";
import { isInDoubt, isOpen } from "@/lib/model/status";
import type { AuditData } from "@/lib/model/types/audit";
import type { Part } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { resolutionsFor } from "@/lib/records/requests/decisions";
import { unindex } from "@/lib/records/search/unindex";
import { eraseDerived } from "./derived";

export interface Order {
  /** As they were read. One that has changed since is left alone. */
  requests: RequestRow[];
  /** Entries in which runs and jobs reported something. */
  reports: AuditRow[];
  parts: Part[];
  actor: Actor;
  /** The audit entry that records it, if there was anything to erase. */
  entry: { type: string; request?: RequestRow; data?: AuditData };
  /** More to store in the same transaction. */
  also?(tx: Tx): Promise<void>;
}

export interface Erased {
  requests: RequestRow[];
  contents: number;
}

/** It has ended, and waits for nobody to settle it. */
export function isErasable({ status, attention }: RequestRow): boolean {
  return !isOpen(status) && !isInDoubt(status) && attention === null;
}

/** Whether the entry holds what a run or a job wrote. Why a run was stopped is in Holdpoint's own words, and stays. */
export function isReport({ type, request, size, data }: AuditRow): boolean {
  if (request !== null || size === 0 || !/^(run|job)\./.test(type) || type === "run.stopped") return false;
  // A finding in a request goes with that request.
  return JSON.parse(data).foundIn === undefined;
}

const seqsOf = (rows: { seq: number }[]): number[] => rows.map(({ seq }) => seq);

async function unchanged(tx: Tx, rows: RequestRow[]): Promise<RequestRow[]> {
  const stored = await tx.q.requestsBySeq(seqsOf(rows));
  return rows.flatMap(({ seq, entry }) => (stored.get(seq)?.entry === entry ? (stored.get(seq) as RequestRow) : []));
}

/** A person can retry a failed request for as long as it has its fingerprint, and must not once the erasure has begun. */
async function shutOutRetries({ store }: Gate, rows: RequestRow[]): Promise<RequestRow[]> {
  const canChange = (row: RequestRow): boolean => resolutionsFor(row).length > 0;
  if (!rows.some(canChange)) return rows;
  return store.write(async (tx) => {
    const still = await unchanged(tx, rows);
    await tx.q.forgetPayloadHashes(seqsOf(still.filter(canChange)));
    return still;
  });
}

async function eraseUnderLock(tx: Tx, order: Order, at: number): Promise<Erased> {
  const { reports, parts, actor, entry } = order;
  const requests = await unchanged(tx, order.requests);
  const findings = await tx.q.findingsFrom(requests.map(({ id }) => id));
  const loose = [...seqsOf(reports), ...findings.map((finding) => finding.entry)];
  const keys = (await tx.q.contentKeys(seqsOf(requests), loose)).filter(({ name }) =>
    partsOf(name).some((part) => parts.includes(part)),
  );
  await eraseDerived(tx, { requests, reports, loose, parts }, { actor, at });
  await tx.q.shredContents(keys);
  await order.also?.(tx);
  if (keys.length > 0) {
    const data = {
      ...entry.data,
      parts,
      requests: new Set(keys.flatMap(({ request }) => request || [])).size,
      entries: writeRanges(keys.map((key) => key.entry)),
    };
    await tx.q.saveErasureMark("latest", appendAudit(tx, { ...entry, actor, at, data }).seq);
  }
  return { requests, contents: keys.length };
}

/**
 * The one way to erase. The index goes first, in slices, because only the payload tells which terms to take out; if
 * that is cut short, nothing has been recorded and the same order finishes it. Then one transaction does the rest.
 */
export async function erase(gate: Gate, order: Order): Promise<Erased> {
  const hasPayloads = order.parts.includes("payloads");
  const requests = hasPayloads ? await shutOutRetries(gate, order.requests) : order.requests;
  const searchable = hasPayloads ? seqsOf(requests) : [];
  for (;;) {
    const orphans = await unindex(gate, searchable);
    const erased = await gate.store.write(async (tx) => {
      const indexedMeanwhile = (await tx.q.indexedPieces(searchable)).some((id) => !orphans.has(id));
      return indexedMeanwhile ? null : eraseUnderLock(tx, { ...order, requests }, gate.now());
    });
    if (erased) return erased;
  }
}
