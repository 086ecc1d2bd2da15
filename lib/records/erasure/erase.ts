import type { Queries } from "@/db/queries/queries";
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
import { fitting } from "@/lib/records/requests/load";
import { indexedPieces, unindex } from "@/lib/records/search/unindex";
import { eraseDerived } from "./derived";

interface Subject {
  type: string;
  request?: RequestRow;
  data?: AuditData;
}

export interface Order {
  /** As they were read. One that has changed since is left alone. */
  requests: RequestRow[];
  /** Entries in which runs and jobs reported something. */
  reports: AuditRow[];
  parts: Part[];
  actor: Actor;
  /** The one audit entry that records it, if there was anything to erase. Without it, each request, run and job gets its own. */
  entry?: Subject;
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

/** These bound how long one erasure holds the lock, and how much it reads at once. */
const ITEMS_PER_SLICE = 50;
const SIZE_PER_SLICE = 512 * 1024;

/** Divides requests or reports into slices that are small enough for one order each. */
export function* slicesToErase<Item extends { size: number }>(items: Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; ) {
    const slice = fitting(items.slice(at, at + ITEMS_PER_SLICE), SIZE_PER_SLICE);
    at += slice.length;
    yield slice;
  }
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

export function requestSubject(request: RequestRow): Subject {
  return { type: "request.erased", request, data: { agent: request.agent, action: request.action } };
}

/** A subject, with the owners of its contents: requests, and entries that are about no request. */
interface Group {
  subject: Subject;
  owners: number[];
}

async function groupsOf(q: Queries, { requests, reports, entry }: Order): Promise<Group[]> {
  const groups = new Map<string, Group>();
  for (const row of requests) groups.set(row.id, { subject: requestSubject(row), owners: [row.seq] });
  for (const finding of await q.findingsFrom([...groups.keys()]))
    groups.get(finding.requestId as string)?.owners.push(finding.entry);
  for (const report of reports) {
    const { agent, run, job } = JSON.parse(report.data);
    const subject =
      run === undefined ? { type: "job.erased", data: { agent, job } } : { type: "run.erased", data: { agent, run } };
    const key = JSON.stringify(subject);
    if (!groups.has(key)) groups.set(key, { subject, owners: [] });
    groups.get(key)?.owners.push(report.seq);
  }
  return entry ? [{ subject: entry, owners: ownersIn([...groups.values()]) }] : [...groups.values()];
}

const ownersIn = (groups: Group[]): number[] => groups.flatMap(({ owners }) => owners);

async function eraseUnderLock(tx: Tx, order: Order, groups: Group[], at: number): Promise<Erased> {
  const { requests, reports, parts, actor } = order;
  const owners = ownersIn(groups);
  const keys = (await tx.q.contentKeys(owners)).filter(({ name }) =>
    partsOf(name).some((part) => parts.includes(part)),
  );
  await eraseDerived(tx, { requests, reports, owners, parts }, { actor, at });
  await tx.q.shredContents(keys);
  await tx.q.closeSearchGaps(owners, parts);
  await order.also?.(tx);
  for (const group of groups) {
    const members = new Set(group.owners);
    const erased = keys.filter(({ request, entry }) => members.has(request || entry));
    if (erased.length === 0) continue;
    const data = {
      ...group.subject.data,
      parts,
      requests: new Set(erased.flatMap(({ request }) => request || [])).size,
      entries: writeRanges(erased.map(({ entry }) => entry)),
    };
    appendAudit(tx, { ...group.subject, actor, at, data });
  }
  if (keys.length > 0) await tx.q.saveErasureMark("latest", tx.state.seq);
  return { requests, contents: keys.length };
}

/**
 * The one way to erase. The index goes first, in slices, because only the contents tell which terms to take out. If
 * that is cut short, a search still finds them, and the same order finishes it. Then one transaction does the rest.
 */
export async function erase(gate: Gate, given: Order): Promise<Erased> {
  const { parts } = given;
  const order = { ...given };
  if (parts.includes("payloads")) order.requests = await shutOutRetries(gate, given.requests);
  for (;;) {
    const orphans = await unindex(gate, ownersIn(await groupsOf(gate.store.read, order)), parts);
    const erased = await gate.store.write(async (tx) => {
      const current = { ...order, requests: await unchanged(tx, order.requests) };
      const groups = await groupsOf(tx.q, current);
      const indexedMeanwhile = (await indexedPieces(tx.q, ownersIn(groups), parts)).some((id) => !orphans.has(id));
      return indexedMeanwhile ? null : eraseUnderLock(tx, current, groups, gate.now());
    });
    if (erased) return erased;
  }
}
