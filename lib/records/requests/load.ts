import type { Queries } from "@/db/queries/queries";
import type { ContentRow, DecisionRow, RequestRow } from "@/db/rows";
import type { Contents } from "@/lib/model/chain";
import { shorten } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import type { Deciders } from "@/lib/model/quorum";
import type { Actor } from "@/lib/model/types/identity";

/** A request with all that belongs to it, as of its row. */
export interface Loaded {
  row: RequestRow;
  contents: ContentRow[];
  decisions: DecisionRow[];
  /** Tells which approvals of a waiting request still count. */
  deciders?: Deciders;
  /** What it became with its call's outcome, which spares the waiting agent's answer a read. It may not be committed. */
  sequel?: Loaded;
}

export function rowOf(request: Loaded | RequestRow): RequestRow {
  return "row" in request ? request.row : request;
}

/** Bounds the contents that one list or one piece of an export holds in memory. */
const MAX_LOADED_SIZE = 8 * 1024 * 1024;

export const ID = /^[\da-f-]{36}$/;

/** Another agent's request does not exist, as far as an agent can tell. */
export async function findRequest(q: Queries, actor: Actor, id: string): Promise<RequestRow> {
  const row = ID.test(id) ? await q.request(id) : undefined;
  if (row && (actor.kind !== "agent" || row.agent === actor.name)) return row;
  throw new Problem("not_found", `There is no request with the id ${JSON.stringify(shorten(id, 60))}.`);
}

/** The leading items whose contents fit in memory together; always at least one. */
export function fitting<Item extends { size: number }>(items: Item[], maxSize = MAX_LOADED_SIZE): Item[] {
  let size = 0;
  return items.filter((item, position) => {
    size += item.size;
    return position === 0 || size <= maxSize;
  });
}

/** Of those who have approved these requests, and of `others`, the ones who are reviewers or admins now. */
export async function loadDeciders(
  q: Queries,
  rows: Pick<RequestRow, "quorum">[],
  others: string[] = [],
): Promise<Deciders> {
  const approvers: string[] = rows.flatMap(({ quorum }) => (quorum ? JSON.parse(quorum).approved : []));
  const people = new Set([...approvers, ...others]);
  return people.size === 0 ? new Map() : q.decidersAmong([...people]);
}

export async function loadAll(q: Queries, rows: RequestRow[]): Promise<Loaded[]> {
  if (rows.length === 0) return [];
  const waiting = rows.filter((row) => row.status === "pending_approval");
  const deciders = await loadDeciders(q, waiting);
  const loaded = new Map<number, Loaded>(rows.map((row) => [row.seq, { row, contents: [], decisions: [], deciders }]));
  const seqs = [...loaded.keys()];
  // What was added after a row was read is left out, so that no lock is needed for a consistent picture.
  const owner = (part: ContentRow | DecisionRow): Loaded | undefined => {
    const request = loaded.get(part.request);
    return request && part.entry <= request.row.entry ? request : undefined;
  };
  for (const content of await q.contentsOf(seqs)) owner(content)?.contents.push(content);
  for (const decision of await q.decisionsOf(seqs)) owner(decision)?.decisions.push(decision);
  return [...loaded.values()];
}

export async function load(q: Queries, row: RequestRow): Promise<Loaded> {
  return (await loadAll(q, [row]))[0] as Loaded;
}

/** The newest content of that name, or the one that came with the given entry. */
export function contentOf(request: Loaded, name: keyof Contents, entry?: number | null): ContentRow | undefined {
  return request.contents.findLast(
    (content) => content.name === name && (entry === undefined || content.entry === entry),
  );
}

/** Like `contentOf`, for prose. */
export function textOf(request: Loaded, name: "reason" | "note" | "detail", entry?: number | null): string | null {
  const content = contentOf(request, name, entry);
  return content ? JSON.parse(content.text) : null;
}

/** A call stays stored after the policy has taken the action's connector away, but no longer applies. */
export function callOf(request: Loaded): string | null {
  return request.row.connector === null ? null : (contentOf(request, "call")?.text ?? null);
}

export function payloadOf(request: Loaded): ContentRow {
  const payload = contentOf(request, "payload");
  if (!payload) throw new Error(`The payload of request ${request.row.id} is missing from the database.`);
  return payload;
}
