import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { DraftCheck } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { study } from "@/lib/records/policies/study";
import { loadSurroundings, loadTrust } from "@/lib/records/policies/surroundings";
import { draftFields, textsOf } from "@/lib/records/policies/versions";

const input = z.strictObject(draftFields);

/** The faults for which saving the draft from a page would be refused, and the warnings about it. */
export async function checkDraft(gate: Gate, actor: Actor, body: unknown): Promise<DraftCheck> {
  requireAdmin(actor);
  const { texts, version } = await textsOf(gate.store.read, parseInput(input, body));
  const [surroundings, trust] = [await loadSurroundings(gate, actor), await loadTrust(gate, actor)];
  return { ...(await study(gate, "check", { ...texts, surroundings, trust })), version };
}
