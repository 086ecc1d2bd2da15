import type { Sample } from "@/db/queries/notify";
import type { RequestRow } from "@/db/rows";
import { removeCredentials } from "@/lib/guards/credentials/mask";
import { REDACTED } from "@/lib/model/secrets";
import { isoOrNull } from "@/lib/model/time";
import type { ChannelEvent, Notice, RequestItem } from "@/lib/model/types/channel";
import type { Gate } from "@/lib/records/gate";

/** How many of its events a message names. */
export const MAX_ITEMS = 5;

/**
 * Requests that may be decided before their message leaves are looked up only then: those held in the audit entries,
 * or to be reminded of in the time, from after `after` up to `upTo`.
 */
interface Range {
  event: "request.held" | "request.expiring";
  after: number;
  upTo: number;
}

/** What the outbox holds. */
export type Draft = Range | (Notice & { event: Exclude<ChannelEvent, Range["event"]> });

/** One draft that stands for both. Of two states of a job, the later one is the news. */
export function merged(earlier: Draft, later: Draft): Draft {
  if ("after" in later) return { ...later, after: (earlier as Range).after };
  const before = earlier as Notice;
  const items = "items" in before && "items" in later && [...before.items, ...later.items].slice(0, MAX_ITEMS);
  return { ...later, count: before.count + later.count, ...(items && { items }) } as Draft;
}

/** For a name that an agent chose. */
export function withoutSecrets({ transports }: Gate, name: string): string {
  return removeCredentials(JSON.parse(transports.redact(JSON.stringify(name))), REDACTED);
}

export function requestItem(gate: Gate, { id, agent, action, expiresAt }: RequestRow): RequestItem {
  return { id, agent, action: withoutSecrets(gate, action), expiresAt: isoOrNull(expiresAt) };
}

export function sampled(gate: Gate, { count, rows }: Sample): { count: number; items: RequestItem[] } {
  return { count, items: rows.map((row) => requestItem(gate, row)) };
}

export async function waitingCount({ store }: Gate): Promise<number> {
  return (await store.read.queues()).reduce((total, { pending }) => total + pending, 0);
}

/** What there is to say now. Null once all that it was about has been decided. */
export async function noticeOf(gate: Gate, draft: Draft): Promise<Notice | null> {
  if (!("after" in draft)) return draft;
  const { read } = gate.store;
  const { event, after, upTo } = draft;
  const found =
    event === "request.held"
      ? await read.stillHeld({ first: after + 1, last: upTo }, MAX_ITEMS)
      : await read.toRemind(after, upTo, MAX_ITEMS);
  return found.rows.length === 0 ? null : { event, ...sampled(gate, found), waiting: await waitingCount(gate) };
}
