import * as z from "zod";
import { agentName, parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { newPingToken } from "@/lib/model/secrets";
import { requireAsShown, shownValues } from "@/lib/model/shown";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { pingUrlFor } from "@/lib/records/jobs/views";

const named = z.strictObject({ name: agentName, shown: shownValues });

/** Gives a job a new ping URL. The old one stops working at once. */
export async function renewPingUrl(gate: Gate, actor: Actor, input: unknown): Promise<{ pingUrl: string | null }> {
  requireAdmin(actor);
  const { name, shown } = parseInput(named, input);
  return gate.store.write(async (tx) => {
    const known = await tx.q.job(name);
    if (!known?.active) throw new Problem("not_found", `The policy has no job named ${name}.`);
    requireAsShown(shown, { pingUrl: [pingUrlFor(gate, actor, known), "The ping URL has been renewed meanwhile."] });
    const row = { ...known, pingToken: newPingToken(), pingsRestAt: 0 };
    await tx.q.saveJob(row);
    appendAudit(tx, { type: "job.ping_renewed", actor, at: gate.now(), data: { job: row.name } });
    return { pingUrl: pingUrlFor(gate, actor, row) };
  });
}
