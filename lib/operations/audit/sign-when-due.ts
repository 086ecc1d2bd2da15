import { SYSTEM } from "@/lib/model/permissions";
import { Problem, type ProblemCode } from "@/lib/model/problem";
import { HOUR } from "@/lib/model/time";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { checkedEnd } from "@/lib/records/checkpoints/continuity";
import { readLast, writeLast } from "@/lib/records/checkpoints/files";
import { earlierCheckpoints, filesOf, latestOf, signEnd, signingKey } from "@/lib/records/checkpoints/signer";
import type { Gate } from "@/lib/records/gate";
import { enqueue } from "@/lib/records/notify/outbox";

const EVERY_MS = HOUR;
const REFUSALS: ProblemCode[] = ["log_contradicted", "other_key", "cannot_sign"];

async function round(gate: Gate, goOn: () => boolean): Promise<void> {
  const { read } = gate.store;
  const { last } = filesOf(gate);
  const [own] = await readLast(last);
  const row = await read.signing();
  const latest = latestOf(row);
  const isDue = !latest || Math.abs(gate.now() - Date.parse(latest.at)) >= EVERY_MS;
  const isKnown = own?.text === latest?.text;
  if (isKnown && (!isDue || (!latest && (await read.state()).seq === 0))) return;
  const key = await signingKey(gate, row);
  const end = await checkedEnd(read, await earlierCheckpoints(gate, row, key), goOn);
  if (!end) return;
  // An older checkpoint, put back into the database, must not replace this node's newer one.
  const isBehind = (own?.seq ?? 0) > (latest?.seq ?? 0);
  if ((isDue || isBehind) && end.hash !== latest?.hash) await signEnd(gate, key, row, end);
  else if (latest && !isKnown) await writeLast(last, latest);
}

/** A node without the key is no reason for an alarm while another one signs. */
async function isLeftUnsigned({ store, now }: Gate): Promise<boolean> {
  const [first] = await store.read.entries({ after: latestOf(await store.read.signing())?.seq }, "oldest", 1);
  return first !== undefined && now() - first.at > 2 * EVERY_MS;
}

async function tellOnce(gate: Gate, { code, message: detail }: Problem): Promise<void> {
  const { channels } = (await gate.config.current()).policy;
  await gate.store.write(async (tx) => {
    const row = await tx.q.signing();
    if (row.refusal === code || row.refusal === "log_contradicted") return;
    const at = gate.now();
    await tx.q.saveSigning({ ...row, refusal: code });
    appendAudit(tx, { type: "checkpoint.refused", actor: SYSTEM, at, data: { code } });
    await enqueue(tx, channels, [{ draft: { event: "audit.unsigned", count: 1, code, detail } }], { at });
  });
}

/**
 * Signs the log once an hour, if it has grown. Returns why it would not, which people are told once. `lasting` is
 * this node's refusal of the round before, which another node's checkpoint does not make news again.
 */
export async function signWhenDue(
  gate: Gate,
  goOn = (): boolean => true,
  lasting?: ProblemCode,
): Promise<Problem | null> {
  try {
    await round(gate, goOn);
    return null;
  } catch (error) {
    if (!(error instanceof Problem && REFUSALS.includes(error.code))) throw error;
    if (error.code === "other_key" ? await isLeftUnsigned(gate) : error.code !== lasting) await tellOnce(gate, error);
    return error;
  }
}
