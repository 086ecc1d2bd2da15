import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import { checkedEnd } from "@/lib/records/checkpoints/continuity";
import { readKey } from "@/lib/records/checkpoints/files";
import { earlierCheckpoints, filesOf, latestOf, signingKey } from "@/lib/records/checkpoints/signer";
import type { Gate } from "@/lib/records/gate";

type Verdict = { result: "ok" | "warning" | "failed"; detail: string };

async function examine(gate: Gate): Promise<Verdict> {
  const row = await gate.store.read.signing();
  const latest = latestOf(row);
  const key = latest ? await signingKey(gate, row) : await readKey(filesOf(gate).key);
  const earlier = await earlierCheckpoints(gate, row, key);
  if (earlier.length > 0) await checkedEnd(gate.store.read, earlier);
  if (!latest && row.refusal) return { result: "warning", detail: "The server could not make one; its log says why." };
  if (!latest) return { result: "ok", detail: "None yet. A server makes the first after a minute." };
  const detail = `The key ${latest.keyId} signed ${latest.seq} entries at ${latest.at}.`;
  const { channels, digest } = (await gate.config.current()).policy;
  const isSent = digest !== null || [...channels.values()].some(({ events }) => events.includes("audit.checkpoint"));
  return isSent
    ? { result: "ok", detail }
    : { result: "warning", detail: `${detail} No channel gets checkpoints, so keep copies elsewhere yourself.` };
}

/** For `doctor`: whether this node could sign the log. It makes no key and signs nothing. */
export async function inspectCheckpoints(gate: Gate, actor: Actor): Promise<Verdict> {
  requireAdmin(actor);
  return examine(gate).catch((error) => {
    if (!(error instanceof Problem) || error.code === "unavailable") throw error;
    // A node that lacks the key or a folder still gates; only a log that contradicts a checkpoint is damage.
    return { result: error.code === "log_contradicted" ? "failed" : "warning", detail: error.message };
  });
}
