import { applyPatch, structuredPatch } from "diff";

/** A text as it reads: neither a BOM nor the kind of line break is a change. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** The draft with what others have changed since its base, or false if that touches the same lines. */
export function merged(draft: string, base: string, theirs: string): string | false {
  const [own, before, after] = [plainText(draft), plainText(base), plainText(theirs)];
  if (own === after) return theirs;
  const patch = structuredPatch("", "", before, after, "", "", { context: 1, maxEditLength: 1000 });
  const both = patch !== undefined && applyPatch(own, patch);
  return both !== false && theirs.includes("\r\n") ? both.replaceAll("\n", "\r\n") : both;
}
