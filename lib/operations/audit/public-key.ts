import { describeKey } from "@/lib/model/checkpoint";
import { requireReader } from "@/lib/model/permissions";
import type { PublicKey } from "@/lib/model/types/checkpoint";
import type { Actor } from "@/lib/model/types/identity";
import { signingKey } from "@/lib/records/checkpoints/signer";
import type { Gate } from "@/lib/records/gate";

/** From the key's file, never from the database that it is meant to check. */
export async function getPublicKey(gate: Gate, actor: Actor): Promise<PublicKey> {
  requireReader(actor);
  return describeKey(await signingKey(gate, await gate.store.read.signing()));
}
