import { rm } from "node:fs/promises";
import type { Store } from "@/db/store";
import type { Tx } from "@/db/writer";
import { SYSTEM } from "@/lib/model/permissions";
import type { Checkpoint } from "@/lib/model/types/checkpoint";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { readLastIfAny, type SigningFiles } from "./files";

/** The checkpoints stay in the log, as proof that it once went on in another way. */
export function recordGivenUp(tx: Tx, checkpoints: Checkpoint[], by: { actor: Actor; at: number }): void {
  const givenUp = [...new Set(checkpoints.map(({ text }) => text))];
  appendAudit(tx, { type: "checkpoint.log_accepted", ...by, data: { givenUp } });
}

/**
 * Gives up this node's checkpoint if it is newer than the backup. Only for a restore that took access to the host:
 * what the database says of itself could be anyone's work.
 */
export async function acceptRestoredLog(store: Store, files: SigningFiles | undefined, at: number): Promise<void> {
  const [own] = await readLastIfAny(files);
  if (!files || !own || own.seq === 0) return;
  const [entry] = await store.read.entries({ after: own.seq - 1 }, "oldest", 1);
  if (entry?.hash === own.hash) return;
  await store.write(async (tx) => recordGivenUp(tx, [own], { actor: SYSTEM, at }));
  await rm(files.last, { force: true });
}
