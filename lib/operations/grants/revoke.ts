import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import type { GrantView } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { endGrants, RECALLS_PER_UNIT, recall } from "@/lib/records/grants/end";
import { findGrant, grantView } from "@/lib/records/grants/views";

const named = z.strictObject({ id: z.string() });

/** Ends a grant, whoever made it, and gives what it let through and what has not started back to a person. */
export async function revokeGrant(gate: Gate, actor: Actor, input: unknown): Promise<GrantView> {
  if (actor.kind !== "cli") requireReviewer(actor);
  const { id } = parseInput(named, input);
  await gate.store.write(async (tx) => {
    const grant = await findGrant(tx.q, id);
    if (grant.ending === null) await endGrants(tx, [grant], "revoked", { actor, at: gate.now() });
  });
  let recalled: number;
  do recalled = await gate.store.write((tx) => recall(tx, [id], { actor, at: gate.now() }));
  while (recalled === RECALLS_PER_UNIT);
  return grantView(gate, id);
}
