import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import type { GrantOffer } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { loadSource } from "@/lib/records/grants/source";

const approved = z.strictObject({ request: z.string() });

/** The grant that could be made from an approved request, or the reason why none can. It changes nothing. */
export async function offerGrant(gate: Gate, actor: Actor, input: unknown): Promise<GrantOffer> {
  requireReviewer(actor);
  const { request } = parseInput(approved, input);
  return (await loadSource(gate, await gate.config.current(), actor, request, [])).offer;
}
