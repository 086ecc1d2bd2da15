import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Merge } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { study } from "@/lib/records/policies/study";

const input = z.strictObject({ text: z.string(), baseText: z.string(), currentText: z.string() });

/** Merges into a draft what was saved since its base. All three texts are as the page has them, so masked. */
export async function mergeDraft(gate: Gate, actor: Actor, body: unknown): Promise<Merge> {
  requireAdmin(actor);
  return study(gate, "merge", parseInput(input, body));
}
