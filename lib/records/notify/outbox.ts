import type { OutboxRow } from "@/db/queries/notify";
import type { Tx } from "@/db/writer";
import { newId } from "@/lib/model/secrets";
import { DAY, MINUTE, SECOND } from "@/lib/model/time";
import type { ChannelEvent } from "@/lib/model/types/channel";
import type { Channel } from "@/lib/policy/read-channels";
import { type Draft, merged } from "./draft";

/** Something to tell, for every channel that asks for its event. */
export interface News {
  draft: Draft;
  /** What shares a pace with it, if not all of its event. */
  topic?: string;
  /** A channel that gets this event hears the same from it. */
  unless?: ChannelEvent;
  /** From then on it is of no use, so no pause may last that long. */
  expiresAt?: number | null;
  /** In place of its event's pace. */
  pace?: Pace;
}

/**
 * Each message is a debt that takes `stepMs` to pass. The pause after a message is the gap for the debts there are
 * then, and `stepMs` beyond the last, which bounds the long run. Whatever comes during a pause becomes one message.
 */
interface Pace {
  gapsMs: number[];
  stepMs: number;
}

const GATHERED: Pace = { gapsMs: [5 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE], stepMs: 30 * MINUTE };
/** For what is said once anyway, and only repeats when it flaps. */
const AT_ONCE: Pace = { gapsMs: Array(5).fill(0), stepMs: 30 * MINUTE };
/** For what the policy asks for each time. */
const EACH: Pace = { gapsMs: Array(19).fill(0), stepMs: MINUTE };
export const DAILY: Pace = { gapsMs: [], stepMs: DAY };

/** However soon it expires, news does not cut a pause to less than this. */
const SHORTEST_WAIT_MS = MINUTE;

const PACES: Record<ChannelEvent, Pace> = {
  "request.held": GATHERED,
  "request.expiring": GATHERED,
  "request.escalated": GATHERED,
  "request.expired": GATHERED,
  "run.stopped": GATHERED,
  "gate.set_aside": GATHERED,
  "request.needs_attention": AT_ONCE,
  "limit.near": AT_ONCE,
  "limit.reached": AT_ONCE,
  "job.failed": AT_ONCE,
  "job.silent": AT_ONCE,
  "job.recovered": AT_ONCE,
  "gate.was_down": AT_ONCE,
  "audit.checkpoint": AT_ONCE,
  "audit.unsigned": AT_ONCE,
  "job.succeeded": EACH,
  digest: EACH,
};

/** Returns when the topic's next message may leave, and counts that message. */
async function takeTurn(
  { q }: Tx,
  channel: string,
  topic: string,
  { gapsMs, stepMs }: Pace,
  at: number,
): Promise<number> {
  const known = await q.pace(channel, topic);
  const dueAt = Math.max(at, known?.nextAt ?? 0);
  const restedAt = Math.max(dueAt, known?.restedAt ?? 0) + stepMs;
  const debts = Math.ceil((restedAt - dueAt) / stepMs);
  await q.savePace({ channel, topic, restedAt, nextAt: dueAt + (gapsMs[debts - 1] ?? stepMs) });
  return dueAt;
}

/** A message that turned out to have nothing to say must not delay the next one. */
export async function returnTurn({ q }: Tx, { channel, topic, event }: OutboxRow, at: number): Promise<void> {
  const known = await q.pace(channel, topic);
  const restedAt = (known?.restedAt ?? 0) - PACES[event as ChannelEvent].stepMs;
  await q.savePace({ channel, topic, restedAt, nextAt: Math.min(known?.nextAt ?? 0, at) });
}

/** The message that will carry the news: one that has to wait anyway, or a new one. */
async function carrierOf(
  tx: Tx,
  channel: string,
  { draft, topic = draft.event, pace = PACES[draft.event] }: News,
  at: number,
): Promise<OutboxRow> {
  const { event } = draft;
  const newest = await tx.q.messageOfTopic(channel, topic, "newest");
  const isBehindRetry = newest && (await tx.q.messageOfTopic(channel, topic, "oldest"))?.attempts !== 0;
  // One that has been tried may have arrived, and a receiver would drop more under the same id.
  if (newest?.attempts === 0 && (newest.dueAt > at || isBehindRetry || pace === GATHERED)) {
    const both = JSON.stringify(merged(JSON.parse(newest.draft), draft));
    // The day after which a message is given up counts from its latest news.
    return { ...newest, event, draft: both, dueAt: Math.max(newest.dueAt, at) };
  }
  return {
    id: `msg_${newId(at)}`,
    position: (await tx.q.lastPosition()) + 1,
    channel,
    topic,
    event,
    draft: JSON.stringify(draft),
    createdAt: at,
    dueAt: await takeTurn(tx, channel, topic, pace, at),
    retryAt: 0,
    attempts: 0,
  };
}

async function enqueueFor(tx: Tx, channel: string, news: News, at: number): Promise<void> {
  const message = await carrierOf(tx, channel, news, at);
  const dueAt = at + Math.max(SHORTEST_WAIT_MS, Math.floor(((news.expiresAt ?? Infinity) - at) / 2));
  if (message.dueAt <= dueAt) return tx.q.saveMessage(message);
  await tx.q.saveMessage({ ...message, dueAt });
  // Its turn moves with it, or messages that leave early would push the next pause further and further out.
  const known = await tx.q.pace(channel, message.topic);
  if (!known) return;
  const earlyMs = message.dueAt - dueAt;
  await tx.q.savePace({ ...known, nextAt: known.nextAt - earlyMs, restedAt: known.restedAt - earlyMs });
}

/** `after` is the audit entry that the news follows. A channel that is younger than that does not get it. */
export async function enqueue(
  tx: Tx,
  channels: Map<string, Channel>,
  news: News[],
  { at, after = Infinity }: { at: number; after?: number },
): Promise<void> {
  if (news.length === 0) return;
  for (const { name, since, state } of await tx.q.channels()) {
    const events = channels.get(name)?.events;
    if (!events || since > after || state === "gone") continue;
    for (const item of news) {
      const isCovered = item.unless !== undefined && events.includes(item.unless);
      if (events.includes(item.draft.event) && !isCovered) await enqueueFor(tx, name, item, at);
    }
  }
}
