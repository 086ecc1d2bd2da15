/** What people read in place of a credential. Equal credentials have equal tags, so that a changed one shows. */
export function formatMask(kind: string, tag: string): string {
  return `[masked ${kind} #${tag}]`;
}

/** It is global, so use it with `split`, `matchAll` or `search`. */
export const MASK = /\[masked [A-Za-z ]{1,30} #[\da-f]{6}\]/g;

export function hasMask(text: string): boolean {
  return text.search(MASK) >= 0;
}
