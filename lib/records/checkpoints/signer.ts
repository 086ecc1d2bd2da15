import type { KeyObject } from "node:crypto";
import type { SigningRow } from "@/db/queries/checkpoints";
import type { Tx } from "@/db/writer";
import { describeKey, isSignedBy, parseCheckpoint, signCheckpoint } from "@/lib/model/checkpoint";
import { Problem } from "@/lib/model/problem";
import { iso } from "@/lib/model/time";
import type { Checkpoint } from "@/lib/model/types/checkpoint";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { DAILY, enqueue } from "@/lib/records/notify/outbox";
import { contradiction } from "./continuity";
import { makeKey, readKey, readLast, type SigningFiles, writeLast } from "./files";

export function filesOf({ signingFiles }: Gate): SigningFiles {
  if (signingFiles) return signingFiles;
  throw new Problem("cannot_sign", "This gate has no data folder, and so no checkpoint key.");
}

/** One that is damaged counts as one that is gone, and the node's own copy still holds. */
export function latestOf({ checkpoint }: SigningRow): Checkpoint | undefined {
  return parseCheckpoint(checkpoint ?? "");
}

function requireSameKey(row: SigningRow, key: KeyObject | null, file: string): void {
  const wanted = latestOf(row)?.keyId;
  if (wanted === undefined || (key && describeKey(key).keyId === wanted)) return;
  throw new Problem(
    "other_key",
    `This log is signed with the key ${wanted}, and ${file} ${key ? "holds another one" : "does not exist"}. Put that key there, or name its file in HOLDPOINT_CHECKPOINT_KEY on every node. If it is lost or retired, run \`holdpoint audit checkpoint --new-key\`.`,
  );
}

/** The installation's one key. A key that nobody knows vouches for nothing, so only the first is made unasked. */
export async function signingKey(gate: Gate, row: SigningRow, mayBeNew = false): Promise<KeyObject> {
  const file = filesOf(gate).key;
  const key = await readKey(file);
  if (!mayBeNew) requireSameKey(row, key, file);
  return key ?? makeKey(file);
}

/** What the log has to agree with: the checkpoint in the database, and this node's own copy. */
export async function earlierCheckpoints(gate: Gate, row: SigningRow, key: KeyObject | null): Promise<Checkpoint[]> {
  const latest = latestOf(row);
  if (key && latest?.keyId === describeKey(key).keyId && !isSignedBy(latest, key))
    throw contradiction("the checkpoint in the database has a wrong signature");
  return [...(await readLast(filesOf(gate).last)), ...(latest ? [latest] : [])];
}

/** A program that asks for checkpoints gets each. Other channels get one a day, in the digest if they get that. */
async function announce(tx: Tx, { channels, digest }: Policy, { text, seq }: Checkpoint, at: number): Promise<void> {
  const draft = { event: "audit.checkpoint", count: 1, checkpoint: text, seq } as const;
  for (const [name, channel] of channels) {
    const daily = !channel.takesEach && { pace: DAILY, ...(digest && { unless: "digest" as const }) };
    await enqueue(tx, new Map([[name, channel]]), [{ draft, ...daily }], { at });
  }
}

/** Signs an end that `checkedEnd` gave. `before` is the row as it was read for that check. */
export async function signEnd(
  gate: Gate,
  key: KeyObject,
  before: SigningRow,
  { seq, hash }: { seq: number; hash: string },
): Promise<Checkpoint> {
  const files = filesOf(gate);
  const { policy } = await gate.config.current();
  const checkpoint = signCheckpoint(key, seq, hash, iso(gate.now()));
  // Before it leaves, so that no checkpoint is out there which this node does not know of.
  await writeLast(files.last, checkpoint);
  await gate.store.write(async (tx) => {
    const row = await tx.q.signing();
    // Another node was quicker, and has told the channels.
    if (row.checkpoint !== before.checkpoint) return requireSameKey(row, key, files.key);
    await tx.q.saveSigning({
      ...row,
      checkpoint: checkpoint.text,
      publicKey: describeKey(key).publicKey,
      refusal: null,
    });
    if (latestOf(row)?.hash !== hash) await announce(tx, policy, checkpoint, gate.now());
  });
  return checkpoint;
}
