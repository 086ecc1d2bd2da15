import { unescape as percentDecode } from "node:querystring";
import type { Excerpt } from "./types/search";

/** Characters of JSON in one piece. A piece also reads on into the next, further than a search is long. */
const PIECE = 4096;
const OVERLAP = 512;
/** What a cut can have spoilt at a piece's edge: a word, and before it the rest of an escape. */
const EDGE = 8;

export const MAX_SEARCH_LENGTH = 200;

/** The term of every piece that is not its text's only one. No word has it: a hash is shorter. */
export const ONE_OF_SEVERAL = "oneofseveralpieces";

/** Words that are joined by punctuation alone, as in an address or an order number, are also indexed up to so many together. */
const CHAIN = 3;

/** Scripts that put no spaces between words, or join particles to them. Each of their characters counts as a word. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{sc=${script}}`)
  .join("");
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+|\\p{So}`, "gu");
const BREAK = /[\s\p{Cc}\p{Cs}",[\]{}]/u;
/** Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and what cannot be seen. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\p{Default_Ignorable_Code_Point}/gu;

function fold(text: string): string {
  // By way of upper case, so that ß is ss. The final sigma depends on what follows it.
  const lower = text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(IGNORED, "").replaceAll("ς", "σ").normalize("NFC");
}

/**
 * 53 bits of two FNV-like sums. The index holds these and no words: an engine keeps parts of its terms as signposts
 * even after they are removed, and has limits on their length.
 */
function termOf(words: string[]): string {
  const text = words.join(" ");
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return (high >>> 11).toString(32).padStart(5, "0") + (low >>> 0).toString(32);
}

/** The text's words, grouped where nothing but punctuation stands between them. */
function chainsOf(text: string, cut: { start?: boolean; end?: boolean } = {}): string[][] {
  const folded = fold(text);
  const chains: string[][] = [];
  let end = 0;
  for (const { 0: word, index } of folded.matchAll(WORD)) {
    if ((cut.start && index < EDGE) || (cut.end && index + word.length > folded.length - EDGE)) continue;
    const chain = chains.at(-1);
    if (chain && !BREAK.test(folded.slice(end, index))) chain.push(word);
    else chains.push([word]);
    end = index + word.length;
  }
  return chains;
}

function addTerms(terms: Set<string>, chain: string[], length: number): void {
  for (let at = 0; at + length <= chain.length; at++) terms.add(termOf(chain.slice(at, at + length)));
}

/** Steps back if the cut falls behind the backslash that begins an escape. */
function startOf(json: string, cut: number, end: number): number {
  // Only a piece in which a run of backslashes ends has to count them, so that a long run is counted once.
  if (/^\\*$/.test(json.slice(cut, end))) return cut;
  let run = 0;
  while (json[cut - run - 1] === "\\") run++;
  return cut - (run % 2);
}

export function pieceCount(json: string): number {
  return Math.max(1, Math.ceil((json.length - OVERLAP) / PIECE));
}

/** Resolves one level of escapes. Those of white space only have to part words. */
function unescaped(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/g, (_, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return /["\\/]/.test(escaped) ? escaped : " ";
  });
}

/** What JSON within a string has, such as a tool's result: a quoted key, or an escaped letter. */
const NESTED_JSON = /\\":|\\\\u[\da-f]{4}/i;
const PERCENT_ENCODED = /%[\da-f]{2}/i;

/** A piece's text as it is stored, and again decoded where it has nested JSON or a percent-encoded URL. */
function readingsOf(json: string, piece: number): string[] {
  const end = (piece + 1) * PIECE + OVERLAP;
  const stored = json.slice(startOf(json, piece * PIECE, end), end);
  const readings = [unescaped(stored)];
  if (NESTED_JSON.test(stored)) readings.push(unescaped(readings[0] as string));
  if (PERCENT_ENCODED.test(stored)) readings.push(percentDecode(readings.at(-1) as string));
  return readings;
}

/**
 * The terms of one piece of stored JSON. To remove a piece from the index its terms are worked out again, so a
 * change to them needs a migration that empties the index.
 */
export function pieceTerms(json: string, piece: number): string[] {
  const cut = { start: piece > 0, end: piece < pieceCount(json) - 1 };
  const terms = new Set<string>();
  for (const text of readingsOf(json, piece))
    for (const chain of chainsOf(text, cut))
      for (let length = 1; length <= CHAIN; length++) addTerms(terms, chain, length);
  return [...terms];
}

/** The terms that a text must all have to be found. None if the search has no word. */
export function searchTerms(search: string): string[] {
  const terms = new Set<string>();
  for (const chain of chainsOf(search)) addTerms(terms, chain, Math.min(CHAIN, chain.length));
  return [...terms];
}

/** How many characters an excerpt has on each side of the match. */
const EXCERPT_MARGIN = 50;

/** The first place in stored JSON that has the search's longest chain of words. */
export function excerptOf(json: string, search: string): Excerpt | undefined {
  const chain = chainsOf(search).reduce((one, other) => (other.join().length > one.join().length ? other : one));
  const last = pieceCount(json) - 1;
  for (let piece = 0; piece <= last; piece++) {
    for (const text of readingsOf(json, piece).reverse()) {
      const folded = fold(text);
      if (!chain.every((word) => folded.includes(word))) continue;
      // Folding word by word is slow, so it waits until the words are known to be there whole.
      const whole = new Set(folded.match(WORD));
      if (!chain.every((word) => whole.has(word))) continue;
      const words = [...text.matchAll(WORD)];
      const at = words.findIndex((_, at) => chain.every((word, step) => fold(words[at + step]?.[0] ?? "") === word));
      const [first, final] = [words[at], words[at + chain.length - 1]];
      if (!first || !final) continue;
      const [start, end] = [first.index, final.index + final[0].length];
      const [from, to] = [Math.max(0, start - EXCERPT_MARGIN), end + EXCERPT_MARGIN];
      return {
        before: (from > 0 || piece > 0 ? "…" : "") + text.slice(from, start).replace(/^[\s\p{Cs}]+/u, ""),
        match: text.slice(start, end),
        after:
          text
            .slice(end, to)
            .replace(/\p{Cs}$/u, "")
            .trimEnd() + (to < text.length || piece < last ? "…" : ""),
      };
    }
  }
  return undefined;
}
