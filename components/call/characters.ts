const anyOf = (scripts: string[]): string => `[${scripts.map((name) => `\\p{scx=${name}}`).join("")}]`;

const JOINING = anyOf(["Arab", "Syrc", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym", "Sinh"]);
const RIGHT_TO_LEFT = "[\\u0590-\\u08FF\\uFB1D-\\uFDFF\\uFE70-\\uFEFC\\u{10800}-\\u{10FFF}\\u{1E800}-\\u{1EFFF}]";
const PICTURE = "\\p{Extended_Pictographic}";

/** Characters that draw nothing, pass for a space, or steer the text; and accents piled up to cover other lines. */
const UNSEEN = "[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Z}\\p{Default_Ignorable_Code_Point}\\u2800\\uFFFC]|(?=\\p{M})(?<=\\p{M}{6}).";

/** Where such a character is ordinary spelling, with an effect that the reader sees. */
const ORDINARY = [
  "[ \\n\\t\\u0600-\\u0605\\u06DD]",
  `(?<=${PICTURE})[\\uFE0E\\uFE0F]`,
  "(?<=[0-9#*])\\uFE0F\\u20E3",
  `(?<=${PICTURE}[\\uFE0F\\p{Emoji_Modifier}]?)\\u200D${PICTURE}`,
  `(?<=${JOINING})[\\u200C\\u200D]${JOINING}`,
].join("|");

const asTags = (text: string): string => String.fromCodePoint(...[...text].map((tag) => 0xe0000 + tag.charCodeAt(0)));
/** The only emoji that are spelled with tag characters; any other tags are a hidden message. */
const FLAGS = `\\u{1F3F4}(?:${["gbeng", "gbsct", "gbwls"].map(asTags).join("|")})\\u{E007F}`;

const HIDDEN = `(?=${UNSEEN})(?!${ORDINARY})[^]`;
const RTL_LETTER = `(?!${HIDDEN})${RIGHT_TO_LEFT}`;
const IN_PROSE = new RegExp(`${FLAGS}|(?<hidden>(?:${HIDDEN}){1,200})`, "gu");
const IN_CODE = new RegExp(`${IN_PROSE.source}|(?<rtl>${RTL_LETTER}(?:[ \\u200C]?${RTL_LETTER}){0,200})`, "gu");

export interface Piece {
  kind: "plain" | "hidden" | "rtl";
  start: number;
  text: string;
}

/** The whole text, in order. In `code`, right-to-left words are pieces too, so that they can be kept in their place. */
export function* piecesOf(text: string, code = false): Generator<Piece> {
  let start = 0;
  for (const { 0: run, index, groups } of text.matchAll(code ? IN_CODE : IN_PROSE)) {
    if (!groups?.hidden && !groups?.rtl) continue;
    if (index > start) yield { kind: "plain", start, text: text.slice(start, index) };
    yield { kind: groups.hidden ? "hidden" : "rtl", start: index, text: run };
    start = index + run.length;
  }
  if (start < text.length) yield { kind: "plain", start, text: text.slice(start) };
}

const NAMES: Record<string, string> = { "\0": "NUL", "\r": "CR", "\x1b": "ESC", "\xa0": "NBSP" };

function nameOf(character: string): string {
  return NAMES[character] ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** "U+202E", "U+200B×12", or what a run of tag characters spells, since a model can read those. */
export function describeHidden(run: string): string {
  return Array.from(run.matchAll(/([\u{E0020}-\u{E007E}]+)|(.)\2*/gsu), ([same, tags, character = ""]) => {
    if (tags) return `hidden text “${String.fromCharCode(...[...tags].map((tag) => tag.charCodeAt(1) - 0xdc00))}”`;
    const count = same.length / character.length;
    return count > 1 ? `${nameOf(character)}×${count}` : nameOf(character);
  }).join(" ");
}

/** Like `slice`, but a cut never falls inside a surrogate pair. */
export function sliceWhole(text: string, start: number, end: number): string {
  const snap = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  return text.slice(snap(start), snap(end));
}

/** The runs of invisible characters in a text. */
export function* hiddenIn(text: string): Generator<string> {
  for (const piece of piecesOf(text)) if (piece.kind === "hidden") yield piece.text;
}
