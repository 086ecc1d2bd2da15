import { type Config, isStale } from "@/lib/records/config";
import { mayQuoteErased } from "@/lib/records/erasure/derived";
import type { Gate } from "@/lib/records/gate";
import { digestOf } from "@/lib/records/notify/digest";
import { enqueue } from "@/lib/records/notify/outbox";
import { processRows } from "@/lib/records/quarantine";

async function enqueueDigest(gate: Gate, config: Config, from: number, at: number): Promise<void> {
  const { policy } = config;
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

/** Queues the digest once its time has come. After days without a server, one covers them all. */
export async function queueDigest(gate: Gate): Promise<void> {
  const from = (await gate.store.read.notifyCursor())?.digestFrom;
  if (from == null) return;
  const config = await gate.config.current();
  const at = gate.now();
  if (at < (config.policy.digest?.after(from) ?? Infinity)) return;
  await processRows(gate, {
    find: () => [from],
    describe: () => "write the digest",
    run: () => enqueueDigest(gate, config, from, at),
  });
}
