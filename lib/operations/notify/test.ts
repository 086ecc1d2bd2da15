import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { newId } from "@/lib/model/secrets";
import type { TestResult } from "@/lib/model/types/channel";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { isStale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { sendNotice } from "@/lib/records/notify/send";
import { recordStanding } from "@/lib/records/notify/standing";

const input = z.strictObject({ name: agentName });

/** Sends a message at once, past the outbox. If it arrives, the channel is mended and what waits for it follows. */
export async function testChannel(gate: Gate, actor: Actor, query: unknown): Promise<TestResult> {
  requireAdmin(actor);
  const { name } = parseInput(input, query);
  const config = await gate.config.current();
  const { policy } = config;
  const channel = policy.channels.get(name);
  if (!channel) {
    const names = [...policy.channels.keys()].join(", ");
    throw new Problem("not_found", `The policy has no channel ${name}.${names && ` It has ${names}.`}`);
  }
  const envelope = { id: `msg_${newId(gate.now())}`, createdAt: gate.now() };
  const delivery = await sendNotice(gate, policy, channel, { event: "test", count: 1, channel: name }, envelope);
  const ok = delivery.result === "delivered";
  await gate.store.write(async (tx) => {
    const at = gate.now();
    appendAudit(tx, { type: "channel.tested", actor, at, data: { channel: name, fault: delivery.fault ?? undefined } });
    const row = await tx.q.channel(name);
    // A command's environment may lack a secret that the server has.
    if (!row || isStale(tx, config) || delivery.fault === "missing_secret") return;
    if (ok && row.lease === null) row.restUntil = 0;
    await recordStanding(tx, row, delivery, "test", at);
  });
  return { ok, detail: delivery.detail };
}
