import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { shownValues } from "@/lib/model/shown";
import { HOUR, iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { activeAgent, issueKey, requireKeyAsShown, span, works } from "@/lib/records/identity/agents";

const rotation = z.strictObject({
  name: agentName,
  overlap: span.default(24 * HOUR),
  expires: span.optional(),
  shown: shownValues,
});

/** Gives an agent a new key. Its older ones work for `overlap` at most, so that it can switch without a gap. */
export async function rotateKey(
  gate: Gate,
  actor: Actor,
  input: unknown,
): Promise<{ name: string; key: string; olderKeysEndAt: string }> {
  requireAdmin(actor);
  const { overlap, expires, ...wanted } = parseInput(rotation, input);
  return gate.store.write(async (tx) => {
    const { name } = await activeAgent(tx.q, wanted.name);
    await requireKeyAsShown(tx.q, name, wanted.shown);
    const at = gate.now();
    const end = at + overlap;
    for (const older of await tx.q.agentKeys()) {
      if (older.agent === name && works(older, end)) await tx.q.saveAgentKey({ ...older, expiresAt: end });
    }
    const { key, data } = await issueKey(tx, name, at, expires);
    appendAudit(tx, { type: "agent.key_rotated", actor, at, data: { ...data, olderKeysEndAt: iso(end) } });
    touchConfig(tx);
    return { name, key, olderKeysEndAt: iso(end) };
  });
}
