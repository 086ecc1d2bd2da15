import * as z from "zod";
import { scanText } from "@/lib/guards/injection/scan";
import { parseInput } from "@/lib/model/input";
import type { Finding } from "@/lib/model/types/guard";
import type { Actor } from "@/lib/model/types/identity";
import { type Chore, doChore } from "@/lib/records/apart";
import type { Gate } from "@/lib/records/gate";

export const scanBody = z.strictObject({ text: z.string() });

export const SCAN: Chore<{ agent: string; text: string }, Finding[]> = {
  name: "scan",
  run: ({ policy }, { agent, text }) => scanText(text, policy.guardsFor(agent).injection.ignore),
};

/** What the injection rules find in a text, less those switched off for the asking agent. Nothing is recorded. */
export async function scan(gate: Gate, actor: Actor, input: unknown): Promise<{ findings: Finding[] }> {
  const { text } = parseInput(scanBody, input);
  const agent = actor.kind === "agent" ? actor.name : "";
  return { findings: await doChore(gate, await gate.config.current(), SCAN, { agent, text }, text.length) };
}
