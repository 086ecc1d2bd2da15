import type { Gate } from "@/lib/records/gate";
import { study } from "./study";

/** The version in force, and the two that a page of the history compares. */
const KEPT = 3;

const maskedTexts = new Map<string, string>();

export function rememberMasked(text: string, masked: string): void {
  maskedTexts.delete(text);
  maskedTexts.set(text, masked);
  for (const old of [...maskedTexts.keys()].slice(0, -KEPT)) maskedTexts.delete(old);
}

/** A stored text as pages show it. Masking a large one takes a second, so the latest few are cached. */
export async function maskStored(gate: Gate, text: string): Promise<string> {
  const masked = maskedTexts.get(text) ?? (await study(gate, "mask", { text }));
  rememberMasked(text, masked);
  return masked;
}
