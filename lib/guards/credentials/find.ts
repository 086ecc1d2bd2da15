import { findLogins, findNamedValues } from "./assignments";
import { outsideDecisiveFields } from "./decisive-fields";
import { findInEncodedFields } from "./encoded-fields";
import { findKnownFormats } from "./formats";
import { findPrivateKeys } from "./private-keys";
import type { Span } from "./span";

/** Whether it is a part of an e-mail address or of a host's name. In `https://TOKEN@host` it is neither. */
function isPartOfAddress(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - 300), start);
  const after = text.slice(end, end + 2);
  if (after.startsWith("@")) return !/:\/\/(?:[\w.%+-]*:)?$/.test(before);
  return /^\.[A-Za-z\d]/.test(after) || before.endsWith("@") || (before.endsWith("://") && !after.startsWith(":"));
}

/** Joins the spans that overlap, and leaves out those that a reviewer must see. */
function settle(text: string, found: Span[]): Span[] {
  if (found.length === 0) return found;
  const spans: Span[] = [];
  // The sort is stable, so of two that begin together the known format gives its kind.
  for (const span of found.sort((one, other) => one.start - other.start)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return outsideDecisiveFields(text, spans).filter((span) => !isPartOfAddress(text, span));
}

function findCandidates(text: string): Span[] {
  return [...findKnownFormats(text), ...findPrivateKeys(text), ...findLogins(text), ...findNamedValues(text)];
}

const findInField = (field: string): Span[] => settle(field, findCandidates(field));

/**
 * The credentials of other services in plain text or JSON text, in order and without overlaps. The time is linear in
 * the text's length. Where a text could be a credential or could decide what a call does, it is not a credential.
 */
export function findCredentials(text: string): Span[] {
  return settle(text, findCandidates(text).concat(findInEncodedFields(text, findInField)));
}
