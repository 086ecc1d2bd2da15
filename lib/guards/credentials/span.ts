/** Where a credential lies in a text. In JSON text, a span never cuts an escape or leaves its string. */
export interface Span {
  start: number;
  end: number;
  /** For people, such as "GitHub token". */
  kind: string;
}

/** A line break, also as it reads inside JSON strings that are nested up to four deep. */
export const LINE_BREAK = String.raw`(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n)`;

/** Where a list or a message has cut a text short, and perhaps a credential with it. */
export const CUT = "(?=…|$)";

/** Not inside a word. An escape such as `\n`, `\u001b[0m` or `%20` ends in a letter or digit, but is no word. */
export const WORD_START = String.raw`(?:(?<![\w\\-])|(?<=\\[nrt]|\\u00[01][\da-f]|%[23][\dA-F]|\[[\d;]{1,8}m))`;

/** `matchAll` copies its pattern, which takes several times as long as a short text without a match. */
export function findAll(pattern: RegExp, text: string): Iterable<RegExpExecArray> {
  return text.search(pattern) < 0 ? [] : text.matchAll(pattern);
}
