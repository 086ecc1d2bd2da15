import { createHmac } from "node:crypto";
import { redactOwnCredentials } from "@/lib/model/own-credentials";
import type { Credential } from "@/lib/model/types/credential";
import { findCredentials } from "./find";
import { LINE_BREAK, type Span } from "./span";

/** components/credentials/masks.ts has the same pattern, for the pages. */
const MASK = /\[masked [A-Za-z ]{1,30} #[\da-f]{6}\]/;
/** The start of a text that could pass for a mask. */
const IMITATION = /\[(?=masked [^\]]{0,40}#)/gi;
export const IMITATION_LABEL = "[not a mask, sent as text: ";
const LINE_BREAKS = new RegExp(LINE_BREAK, "g");

export interface Masked {
  text: string;
  /** What each mask stands for. Holdpoint's own credentials are not among them. */
  credentials: Credential[];
}

function replaceSpans(text: string, replace: (span: Span) => string): string {
  let result = "";
  let copied = 0;
  for (const span of findCredentials(text)) {
    result += text.slice(copied, span.start) + replace(span);
    copied = span.end;
  }
  return result + text.slice(copied);
}

/**
 * The text as a person may read it; JSON text stays JSON. Every mask in the result is Holdpoint's, because an
 * imitation is labelled. Equal credentials get equal tags, so that a changed one shows. The tags depend on `key`, so
 * that nobody can test a guess of a password against one.
 */
export function maskCredentials(text: string, key: string): Masked {
  const source = redactOwnCredentials(text).replace(IMITATION, IMITATION_LABEL);
  const credentials = new Map<string, Credential>();
  const masked = replaceSpans(source, ({ start, end, kind }) => {
    const value = source.slice(start, end).replace(LINE_BREAKS, "\n");
    const known = credentials.get(value);
    if (known) return known.mask;
    const mask = `[masked ${kind} #${createHmac("sha256", key).update(value).digest("hex").slice(0, 6)}]`;
    credentials.set(value, { mask, value });
    return mask;
  });
  return { text: masked, credentials: [...credentials.values()] };
}

/** The text without its credentials, Holdpoint's own included: for an index, and for what leaves for good. */
export function removeCredentials(text: string, replacement = " "): string {
  return replaceSpans(redactOwnCredentials(text), () => replacement);
}

export function holdsCredential(text: string): boolean {
  return redactOwnCredentials(text) !== text || findCredentials(text).length > 0;
}

export function holdsMask(text: string): boolean {
  return MASK.test(text);
}
