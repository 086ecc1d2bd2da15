import { type Config, isStale } from "@/lib/records/config";
import { mayQuoteErased } from "@/lib/records/erasure/derived";
import type { Gate } from "@/lib/records/gate";
import { Alerts } from "@/lib/records/notify/alerts";
import { ENTRY_TYPES, entryNews } from "@/lib/records/notify/job-news";
import { limitNews } from "@/lib/records/notify/limit-news";
import { enqueue } from "@/lib/records/notify/outbox";
import { requestNews } from "@/lib/records/notify/request-news";
import { processEntries } from "@/lib/records/quarantine";

/** These bound how long one piece keeps the event loop, and the lock. */
const PIECE_ENTRIES = 2000;
const SINGLE_ENTRIES = 100;

/** It reads before the lock, and stores the news with the cursor only if no other node has moved that meanwhile. */
async function collectPiece(gate: Gate, config: Config, after: number, upTo: number): Promise<void> {
  const q = gate.store.read;
  const { policy } = config;
  // A piece ends where a channel begins, so that each channel gets all of it or nothing.
  const beginnings = (await q.channels()).map(({ since }) => since).filter((since) => since > after);
  const piece = { first: after + 1, last: Math.min(upTo, ...beginnings) };
  const entries = await q.firstEntriesOf(piece, ENTRY_TYPES, SINGLE_ENTRIES);
  piece.last = entries[SINGLE_ENTRIES - 1]?.seq ?? piece.last;

  const erasure = await q.erasureMark("latest");
  const alerts = new Alerts(q);
  const news = [...(await requestNews(gate, piece, alerts)), ...(await limitNews(gate, policy, piece, alerts))];
  for (const entry of entries) news.push(...(await entryNews(gate, policy, entry, alerts)));
  await gate.store.write(async (tx) => {
    const cursor = await tx.q.notifyCursor();
    if (cursor?.seq !== after || isStale(tx, config)) return;
    if (await mayQuoteErased(tx.q, news, erasure)) return;
    const at = gate.now();
    await enqueue(tx, policy.channels, news, { at, after });
    await alerts.store(tx.q, at);
    await tx.q.saveNotifyCursor({ ...cursor, seq: piece.last });
  });
}

function skipEntry(gate: Gate, seq: number): Promise<void> {
  return gate.store.write(async (tx) => {
    const cursor = await tx.q.notifyCursor();
    if (cursor?.seq === seq - 1) await tx.q.saveNotifyCursor({ ...cursor, seq });
  });
}

/** Turns the audit log, as it stands, into messages in the outbox. Each entry counts once, across crashes and nodes. */
export async function collectNews(gate: Gate, goOn = (): boolean => true): Promise<void> {
  const { read } = gate.store;
  const { seq } = await read.state();
  for (
    let cursor = await read.notifyCursor();
    cursor && cursor.seq < seq && goOn();
    cursor = await read.notifyCursor()
  ) {
    const config = await gate.config.current();
    const after = cursor.seq;
    await processEntries(
      gate,
      { after, upTo: Math.min(seq, after + PIECE_ENTRIES) },
      {
        verb: "write the notifications for",
        run: (upTo) => collectPiece(gate, config, after, upTo),
        skip: (entry) => skipEntry(gate, entry),
      },
    );
  }
}
