import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { study } from "@/lib/records/policies/study";

const input = z.strictObject({
  text: z.string(),
  rule: z.strictObject({
    id: z.string(),
    agent: z.array(z.string()).min(1),
    action: z.string(),
    when: z.string().optional(),
    effect: z.enum(["allow", "block"]),
  }),
});

/** The draft with a suggested rule in it. Nothing is stored. */
export async function addRule(gate: Gate, actor: Actor, body: unknown): Promise<{ text: string }> {
  requireAdmin(actor);
  return { text: await study(gate, "insert", parseInput(input, body)) };
}
