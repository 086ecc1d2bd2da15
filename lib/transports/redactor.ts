import { type Exact, ExactNumber, type ExactObject, MAX_DEPTH, parseExact, stringifyExact } from "@/lib/model/json";
import { REDACTED } from "@/lib/model/secrets";
import { edgesBeforeUnescaping, unescapedLayers } from "./escapes";

/** Anything shorter turns up inside ordinary words and ids, so it counts only as a whole word. */
const MIN_INFIX_LENGTH = 8;

/** Anything shorter would take keys and counts out of every result, so it counts only inside strings. */
const MIN_STRUCTURE_LENGTH = 4;

/** Escapes, one inside another, can make a spelling of a secret about this many times as long. */
const MAX_ESCAPE_GROWTH = 8;

const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** One spelling of a secret. In base64, a character on either side may share bits with it. */
interface Needle {
  text: string;
  wholeWord: boolean;
  before: number;
  after: number;
}

type Span = [start: number, end: number];

function needlesFor(secret: string): Needle[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString("hex");
  // A secret may itself contain what looks like an escape, which unescaping an echo undoes as well.
  const spellings = [secret, secret.replaceAll(" ", "+")].flatMap(unescapedLayers);
  if (secret.length >= MIN_STRUCTURE_LENGTH) spellings.push(hex, hex.toUpperCase());
  // An answer that is no text is searched with one character for each byte.
  spellings.push(bytes.toString("base64"), bytes.toString("latin1"));
  // A long secret still counts inside words when unescaping has made it a little shorter.
  const minInfixLength = secret.length < MIN_INFIX_LENGTH ? MIN_INFIX_LENGTH : MIN_STRUCTURE_LENGTH;
  const needles = spellings.map((text) => ({ text, wholeWord: text.length < minInfixLength, before: 0, after: 0 }));
  for (const encoding of ["base64", "base64url"] as const) {
    for (const lead of [0, 1, 2]) {
      const end = ((lead + bytes.length) * 8) / 6;
      const encoded = Buffer.concat([Buffer.alloc(lead), bytes]).toString(encoding);
      const text = encoded.slice(Math.ceil((lead * 8) / 6), Math.floor(end));
      if (text.length < MIN_INFIX_LENGTH) continue;
      needles.push({ text, wholeWord: false, before: Math.sign(lead), after: Math.sign(end % 1) });
    }
  }
  return needles.filter(({ text }) => text !== "");
}

function findWhole(text: string, needle: Needle, spans: Span[]): void {
  const { length } = needle.text;
  let previous: Span | undefined;
  for (let at = text.indexOf(needle.text); at >= 0; at = text.indexOf(needle.text, at + 1)) {
    const end = at + length;
    if (needle.wholeWord && WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(end))) continue;
    const span: Span = [Math.max(at - needle.before, 0), Math.min(end + needle.after, text.length)];
    if (previous && span[0] <= previous[1]) previous[1] = span[1];
    else {
      spans.push(span);
      previous = span;
    }
  }
}

/** The ascending edges of the spans, with those that touch joined: start, end, start, end. */
function edgesOf(spans: Span[]): number[] {
  const edges: number[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = edges.at(-1) ?? -1;
    if (start > last) edges.push(start, end);
    else edges[edges.length - 1] = Math.max(last, end);
  }
  return edges;
}

function spansOf(edges: number[]): Span[] {
  return Array.from({ length: edges.length / 2 }, (_, index) => edges.slice(2 * index, 2 * index + 2) as Span);
}

/** Removes secrets from text and JSON, in time that grows with the length of the input. */
export class Redactor {
  readonly #secrets = new Set<string>([""]);
  /** Shortest first. */
  #needles: Needle[] = [];

  /** Secrets are never forgotten: a target may echo one that the policy no longer uses. */
  learn(secrets: string[]): void {
    const needles = new Map(this.#needles.map((needle) => [needle.text, needle]));
    for (const secret of secrets) {
      if (this.#secrets.has(secret)) continue;
      this.#secrets.add(secret);
      for (const needle of needlesFor(secret)) needles.set(needle.text, needle);
    }
    this.#needles = [...needles.values()].sort((a, b) => a.text.length - b.text.length);
  }

  /** For another thread's redactor to learn. */
  get secrets(): string[] {
    return [...this.#secrets];
  }

  /** The same exact JSON, compact. A caller may have wrapped a report that was already at the limit of depth. */
  readonly redact = (jsonText: string): string => stringifyExact(this.json(jsonText, 2 * MAX_DEPTH));

  text(text: string): string {
    return this.#replace(text, 1);
  }

  /**
   * For a text whose end is missing, and which may therefore end in the first half of a secret. The end goes whatever
   * it holds: if that depended on a match, a target could find out a secret one character at a time.
   */
  cutText(text: string): string {
    const longest = this.#needles.at(-1)?.text.length;
    if (longest === undefined) return text;
    const kept = this.text(text).slice(0, -MAX_ESCAPE_GROWTH * longest);
    return kept.replace(/\p{Cs}$/u, "") + REDACTED;
  }

  /** The JSON in `text` with its digits and key order, or the text as a string if it cannot be read exactly. */
  json(text: string, maxDepth: number): Exact {
    let value: Exact;
    try {
      value = parseExact(text, maxDepth);
    } catch {
      value = text;
    }
    return this.#needles.length > 0 ? this.#value(value) : value;
  }

  #value(value: Exact): Exact {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#value(item));
    if (value instanceof ExactNumber) {
      return this.#replace(value.text, MIN_STRUCTURE_LENGTH) === value.text ? value : REDACTED;
    }
    if (!(value instanceof Map)) return value;
    const members: ExactObject = new Map();
    let clashes = 1;
    for (const [key, member] of value) {
      const clean = this.#replace(key, MIN_STRUCTURE_LENGTH);
      let name = clean;
      while (clean !== key && (members.has(name) || value.has(name))) name = `${clean} ${++clashes}`;
      members.set(name, this.#value(member));
    }
    return members;
  }

  #replace(text: string, minLength: number): string {
    if (this.#needles.length === 0) return text;
    // From the most unescaped layer outwards, carrying what was found back to the offsets of the text itself.
    let spans: Span[] = [];
    for (const layer of unescapedLayers(text).reverse()) {
      if (spans.length > 0) spans = spansOf(edgesBeforeUnescaping(layer, edgesOf(spans)));
      for (const needle of this.#needles) {
        if (needle.text.length > layer.length) break;
        if (needle.text.length >= minLength) findWhole(layer, needle, spans);
      }
    }
    if (spans.length === 0) return text;
    const kept = spansOf([0, ...edgesOf(spans), text.length]);
    return kept.map(([start, end]) => text.slice(start, end)).join(REDACTED);
  }
}
