import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin, requireReviewer } from "@/lib/model/permissions";
import { requireAsShown, shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { activeAgent } from "@/lib/records/identity/agents";

const change = z.strictObject({ paused: z.boolean(), agent: agentName.optional(), shown: shownValues });

/**
 * The stop switch, for one agent or for everything: new requests are blocked, and approved ones do not start. Calls
 * in flight finish. Whoever may say no to a request may pull it; only an admin resumes.
 */
export async function setPaused(
  gate: Gate,
  actor: Actor,
  input: unknown,
): Promise<{ paused: boolean; agent?: string }> {
  const { paused, agent: name, shown } = parseInput(change, input);
  if (paused && actor.kind !== "cli") requireReviewer(actor);
  else requireAdmin(actor);
  return gate.store.write(async (tx) => {
    const agent = name === undefined ? undefined : await activeAgent(tx.q, name);
    const target = agent ?? tx.state;
    const result = { paused, agent: agent?.name };
    if (paused === Boolean(target.paused)) return result;
    const pausedAgain = `${name ?? "Holdpoint"} has been paused again meanwhile. The audit log says by whom.`;
    if (!paused) requireAsShown(shown, { pauseEntry: [target.paused, pausedAgain] });
    const { seq } = appendAudit(tx, {
      type: `${agent ? "agent" : "gate"}.${paused ? "paused" : "resumed"}`,
      actor,
      at: gate.now(),
      data: { agent: agent?.name },
    });
    target.paused = paused ? seq : 0;
    if (agent) await tx.q.saveAgent(agent);
    touchConfig(tx);
    return result;
  });
}
