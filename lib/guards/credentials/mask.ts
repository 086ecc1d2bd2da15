import { createHmac } from "node:crypto";
import { formatMask } from "@/lib/model/masks";
import { findCredentials } from "./find";
import { redactOwnCredentials } from "./own";
import type { Span } from "./span";

/** The start of a text that only looks like a mask. */
const IMITATION = /\[(?=masked [^\]]{0,40}#)/gi;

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
 * imitation is labelled. Tags are keyed, so that nobody can test a guess of a password against one.
 */
export function maskCredentials(text: string, key: string): string {
  const source = redactOwnCredentials(text).replace(IMITATION, "[not a mask, sent as text: ");
  return replaceSpans(source, ({ start, end, kind }) =>
    formatMask(kind, createHmac("sha256", key).update(source.slice(start, end)).digest("hex").slice(0, 6)),
  );
}

/** The text with a space for each credential, Holdpoint's own included: for an index, and for what leaves for good. */
export function removeCredentials(text: string, replacement = " "): string {
  return replaceSpans(redactOwnCredentials(text), () => replacement);
}

export function holdsCredential(text: string): boolean {
  return redactOwnCredentials(text) !== text || findCredentials(text).length > 0;
}
