import { requireAdmin } from "@/lib/model/permissions";
import type { Connector } from "@/lib/model/types/call";
import type { Standing } from "@/lib/model/types/channel";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { isBroken } from "@/lib/records/notify/standing";
import { channelViews } from "@/lib/records/notify/views";

type Verdict = { result: "ok" | "warning" | "failed"; detail: string };

async function examine(gate: Gate, { state, fault, deliveredAt }: Standing, connector?: Connector): Promise<Verdict> {
  if (fault !== null) return { result: isBroken(state) ? "failed" : "warning", detail: fault };
  const missing = connector ? gate.transports.missingSecrets(connector) : [];
  if (missing.length > 0) return { result: "failed", detail: `Not set in this shell: ${missing.join(", ")}.` };
  const way = connector && (await gate.transports.probe(connector));
  if (way && !way.ok) return { result: "failed", detail: way.detail };
  return { result: "ok", detail: deliveredAt ? `Last delivery: ${deliveredAt}.` : "Reachable; nothing was sent yet." };
}

/** For `doctor`: how each channel stands, and whether the way to it is open. It sends nothing. */
export async function inspectChannels(gate: Gate, actor: Actor): Promise<(Verdict & { check: string })[]> {
  requireAdmin(actor);
  const { policy } = await gate.config.current();
  const { channels, heartbeat } = await channelViews(gate);
  const checks: [string, Standing, Connector | undefined][] = channels.map((view) => [
    `channel ${view.name}`,
    view,
    policy.channels.get(view.name)?.connector,
  ]);
  if (heartbeat) checks.push(["heartbeat", heartbeat, policy.heartbeat?.connector]);
  return Promise.all(checks.map(async ([check, ...subject]) => ({ check, ...(await examine(gate, ...subject)) })));
}
