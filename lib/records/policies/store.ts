import * as z from "zod";
import type { Row } from "@/db/rows";
import { seal } from "@/lib/model/chain";
import { actorName } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { Applied, Confirmations, Draft } from "@/lib/model/types/policy";
import { compileKept } from "@/lib/policy/draft";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { clearMeters, fillMeters, installMeters } from "@/lib/records/guards/install-meters";
import { installJobs } from "@/lib/records/jobs/install";
import { installChannels } from "@/lib/records/notify/install";
import { rememberMasked } from "./masked";
import { measureRetentionCut } from "./retention";
import { requireSecretValues } from "./secrets";
import { study } from "./study";
import { loadTrust } from "./surroundings";

export const confirmationFields = {
  erase: z.boolean().optional(),
  secrets: z.record(z.string(), z.string()).optional(),
};

function refuseUnless(expected: number | undefined, current: Row<"policies"> | undefined): void {
  if (expected === undefined || expected === (current?.version ?? 0)) return;
  const who = current?.appliedBy === "cli" ? "Someone on the command line" : current?.appliedBy.replace(/^user:/, "");
  const what = current ? `${who} has saved version ${current.version}` : "There is no policy yet";
  throw new Problem("policy_changed", `${what}, and this was made for version ${expected}. Nothing was saved.`);
}

/**
 * Stores the next version, which counts from the next request on. Refuses a policy with any fault, one whose `base` is
 * no longer in force, and one that lacks a confirmation. `restores` is the version that a rollback copies.
 */
export async function storePolicy(
  gate: Gate,
  actor: Actor,
  draft: Draft & Confirmations & { restores?: number },
): Promise<Applied> {
  const before = await gate.store.read.policy();
  refuseUnless(draft.base, before);
  const baseText = before?.text ?? "";
  // A rollback's text is its own base: it has its credentials already.
  const isCopy = draft.restores !== undefined;
  const { text, masked, unbound, retention } = await study(gate, "complete", {
    text: draft.text,
    baseText: isCopy ? draft.text : baseText,
    currentText: baseText,
    trust: await loadTrust(gate, actor),
  });
  const compiled = compileKept(text);
  const command = actor.kind === "cli" ? undefined : await study(gate, "newCommand", { text, currentText: baseText });
  if (command) throw new Problem("forbidden", command.why);
  requireSecretValues(gate, unbound, draft.secrets);
  const cut = draft.erase ? null : await measureRetentionCut(gate, retention.from, retention.to);
  if (cut && cut.withinHour.contents > 0)
    throw new Problem("invalid_input", `${cut.summary} Nothing was saved: confirm the erasure first.`);
  // Commands and credentials were checked against `before`. Only a whole file from the command line rests on nothing.
  const standsAlone = actor.kind === "cli" && text === draft.text && draft.base === undefined;
  const policy = seal(JSON.stringify(masked));
  await fillMeters(gate, compiled);
  const { dropped, ...applied } = await gate.store.write(async (tx) => {
    const current = await tx.q.policy();
    if (current?.text === text) return { version: current.version, changed: false, dropped: [] };
    if (!standsAlone) refuseUnless(before?.version ?? 0, current);
    const version = (current?.version ?? 0) + 1;
    const at = gate.now();
    await tx.q.insertPolicy({ version, text, appliedBy: actorName(actor), appliedAt: at });
    appendAudit(tx, {
      type: "policy.applied",
      actor,
      at,
      data: {
        version,
        ...(isCopy && { restores: draft.restores }),
        ...(unbound.length > 0 && { secretsSentTo: unbound.map(({ name, origin }) => `${name} ${origin}`) }),
      },
      contents: { policy },
    });
    const dropped = await installMeters(tx, compiled, at);
    await installJobs(tx, compiled, at);
    await installChannels(tx, compiled, at);
    touchConfig(tx);
    return { version, changed: true, dropped };
  });
  rememberMasked(text, masked);
  // The policy is in force whatever comes of this, and no limit reads what a fault leaves.
  await clearMeters(gate, dropped).catch((error) => {
    if (!(error instanceof Problem && error.code === "unavailable")) throw error;
  });
  return applied;
}
