import { isStale } from "@/lib/records/config";
import { mayQuoteErased } from "@/lib/records/erasure/derived";
import type { Gate } from "@/lib/records/gate";
import { digestOf } from "@/lib/records/notify/digest";
import { enqueue } from "@/lib/records/notify/outbox";

/** Queues the digest once its time has come. After days without a server, one covers them all. */
export async function queueDigest(gate: Gate): Promise<void> {
  const from = (await gate.store.read.notifyCursor())?.digestFrom;
  if (from == null) return;
  const config = await gate.config.current();
  const { policy } = config;
  const at = gate.now();
  if (at < (policy.digest?.after(from) ?? Infinity)) return;
  const erasure = await gate.store.read.erasureMark("latest");
  const draft = await digestOf(gate, policy, from, at);
  const news = draft ? [{ draft }] : [];
  await gate.store.write(async (tx) => {
    const cursor = await tx.q.notifyCursor();
    if (cursor?.digestFrom !== from || isStale(tx, config)) return;
    if (await mayQuoteErased(tx.q, news, erasure)) return;
    await enqueue(tx, policy.channels, news, { at });
    await tx.q.saveNotifyCursor({ ...cursor, digestFrom: at });
  });
}
