import { randomUUID } from "node:crypto";
import type { OutboxRow } from "@/db/queries/notify";
import type { Tx } from "@/db/writer";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import type { Channel } from "@/lib/policy/read-channels";
import { isStale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { noticeOf } from "@/lib/records/notify/draft";
import { returnTurn } from "@/lib/records/notify/outbox";
import { type Delivery, sendNotice } from "@/lib/records/notify/send";
import { giveUp, recordStanding } from "@/lib/records/notify/standing";
import { processRows } from "@/lib/records/quarantine";

/** The last gap repeats. */
const GAPS_MS = {
  passing: [5 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE],
  lasting: [5 * MINUTE, 30 * MINUTE, 2 * HOUR],
};
const GIVE_UP_MS = DAY;
/** Beyond the time-out of the attempt, for storing what came of it. */
const LEASE_MARGIN_MS = 15 * SECOND;

/** Leases the channel, and gives the message that is next. A channel sends one at a time, on whichever node. */
async function take(tx: Tx, { name, connector }: Channel, lease: string, at: number): Promise<OutboxRow | undefined> {
  const row = await tx.q.channel(name);
  const due = await tx.q.firstDueMessage(name, at);
  if (!row || !due || row.restUntil > at) return undefined;
  // A recovery must not overtake its failure, so a new message brings the retry of an older one forward.
  const message = (await tx.q.messageOfTopic(name, due.topic, "oldest")) as OutboxRow;
  message.attempts++;
  await tx.q.saveMessage(message);
  await tx.q.saveChannel({ ...row, lease, restUntil: at + connector.timeoutMs + LEASE_MARGIN_MS });
  return message;
}

/** `delivery` is null for a message that had nothing left to say, or cannot be read. */
async function record(tx: Tx, message: OutboxRow, delivery: Delivery | null, lease: string, at: number): Promise<void> {
  const { id, channel, topic, event, attempts } = message;
  const isDone = !delivery || delivery.result === "delivered" || delivery.result === "partial";
  if (isDone) await tx.q.deleteMessage(id);
  const held = await tx.q.channel(channel);
  if (held?.lease !== lease) return;
  const row = { ...held, lease: null, restUntil: 0 };
  if (!delivery) {
    await returnTurn(tx, message, at);
    return tx.q.saveChannel(row);
  }
  if (!isDone) {
    const gaps = GAPS_MS[delivery.result === "passing" ? "passing" : "lasting"];
    const gapMs = (gaps[Math.min(attempts, gaps.length) - 1] as number) * (1 + Math.random() / 4);
    const askedMs = Math.min(delivery.pauseMs ?? 0, GIVE_UP_MS);
    const retryAt = at + Math.ceil(Math.max(gapMs, askedMs));
    await tx.q.setRetryAt(retryAt, channel, topic);
    if (delivery.pauseMs !== undefined) row.restUntil = askedMs > 0 ? at + askedMs : retryAt;
    await giveUp(tx, row, at - GIVE_UP_MS, at);
  }
  await recordStanding(tx, row, delivery, event, at);
}

/** Makes one attempt at a channel's next message. Says whether there was one. */
export async function deliverNext(gate: Gate, name: string): Promise<boolean> {
  const config = await gate.config.current();
  const channel = config.policy.channels.get(name);
  if (!channel || !(await gate.store.read.dueChannels(gate.now())).includes(name)) return false;
  const lease = randomUUID();
  const message = await gate.store.write(async (tx) =>
    isStale(tx, config) ? undefined : take(tx, channel, lease, gate.now()),
  );
  if (!message) return false;
  let delivery: Delivery | null = null;
  await processRows(gate, {
    find: () => [message],
    describe: ({ id, event }) => `send the message ${id} (${event}) to the channel ${name}`,
    async run() {
      const notice = await noticeOf(gate, JSON.parse(message.draft));
      delivery = notice && (await sendNotice(gate, config.policy, channel, notice, message));
    },
  });
  await gate.store.write((tx) => record(tx, message, delivery, lease, gate.now()));
  return true;
}
