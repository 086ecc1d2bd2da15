import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Suggestions } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { walkPast } from "@/lib/records/policies/past";
import { study } from "@/lib/records/policies/study";
import { draftFields, textsOf } from "@/lib/records/policies/versions";

const input = z.strictObject(draftFields);

/** Rules that would change the draft's verdict on requests which people always decided one way. Applies none. */
export async function suggestRules(gate: Gate, actor: Actor, body: unknown): Promise<Suggestions> {
  requireAdmin(actor);
  const { read } = gate.store;
  const { texts } = await textsOf(read, parseInput(input, body));
  const notes: string[] = [];
  const coverage = await walkPast(read, ["rejected", "decided"], async (requests, budgetMs) => {
    const observed = await study(gate, "observe", { ...texts, requests, budgetMs });
    notes.push(observed.notes);
    return observed.judged;
  });
  return { ...(await study(gate, "propose", { ...texts, notes })), coverage };
}
