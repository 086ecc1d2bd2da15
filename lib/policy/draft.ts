import { Problem } from "@/lib/model/problem";
import { REDACTED } from "@/lib/model/secrets";
import { compilePolicy } from "./compile";
import type { Policy } from "./policy";
import { unmaskPolicy } from "./unmask";

/** A draft as it was typed, and the stored text whose credentials it may stand for. */
export interface DraftTexts {
  text: string;
  baseText: string;
}

/** A draft, its base, the policy in force and the latest one from the command line. */
const KEPT = 4;

const compiled = new Map<string, Policy>();
let last: (DraftTexts & { whole: string }) | undefined;

/** A replay comes back with the same texts for each batch. */
export function compileKept(text: string): Policy {
  const policy = compiled.get(text) ?? compilePolicy(text);
  compiled.delete(text);
  compiled.set(text, policy);
  for (const old of [...compiled.keys()].slice(0, -KEPT)) compiled.delete(old);
  return policy;
}

/** A stored text that this version cannot compile counts as empty, so that it can still be replaced. */
export function compileOrEmpty(text: string): Policy {
  try {
    return compileKept(text);
  } catch (error) {
    if (error instanceof Problem) return compilePolicy("");
    throw error;
  }
}

/** The text that saving the draft would store. Throws `invalid_policy`. */
export function wholeText({ text, baseText }: DraftTexts): string {
  // The base is left unread where it can be, so that one which no longer compiles can be replaced.
  if (text === baseText || !text.includes(REDACTED)) return text;
  if (last?.text !== text || last.baseText !== baseText)
    last = { text, baseText, whole: unmaskPolicy(text, baseText, compileKept(baseText)) };
  return last.whole;
}

export function compileDraft(draft: DraftTexts): Policy {
  return compileKept(wholeText(draft));
}

/** Selecting all and a slip of the finger would drop every block. */
export function refuseEmpty(text: string): void {
  if (text.trim() !== "") return;
  const detail = 'the policy is empty; to hold every request, write "default: hold"';
  throw new Problem("invalid_policy", `line 1: ${detail}`, { errors: [{ pointer: "", detail, line: 1 }] });
}
