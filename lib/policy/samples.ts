import { type Exact, ExactNumber } from "@/lib/model/json";

export const MAX_ITEMS = 20;
const MAX_LITERAL = 120;

/** What is kept of one value of a decided request, for suggesting a rule. Plain data. */
export interface Sample {
  /** The value in CEL, if that is short. */
  literal: string | null;
  kind: TextKind | "text" | "number" | "null" | "list" | "other";
  /** The domain of an e-mail address, the folder of a URL or path, or the digits of a number. */
  part?: string;
  /** Those of a list. */
  items?: Sample[];
}

/** The first that fits counts. A group is the sample's `part`. */
const TEXT_KINDS = [
  ["email", /^[\w.+-]+@([A-Za-z0-9.-]+)$/],
  ["url", /^(https?:\/\/[\w.:-]+(?:\/[\w.~-]+)*\/)[^\s\\]*$/],
  // Any other way to name a recipient: a phone number, an IBAN, an IP address, or a few words around an address.
  ["address", /^(?:\+[\d ()-]{7,}|[A-Z]{2}\d\d[A-Z\d ]{11,}|\d+\.\d+\.\d+\.\d+\S*)$/],
  ["address", /^(?:(?:\S+\s+){0,3}|(?:\S+[,;]\s+)+)\S*(?:@|:\/\/)\S+(?:\s+\S+){0,3}$/],
  ["decimal", /^(-?\d{1,15}(?:\.\d{1,6})?)$/],
  ["quantity", /^(?:[$€£¥] ?\d[\d.,]*|\d[\d.,]* ?[A-Za-z%$€£¥]{1,3}|\d+,[\d.,]+)$/],
  ["word", /^[\w.-]+$/],
  ["path", /^((?:[\w.~-]*\/)+)[\w .~-]*$/],
] as const;

type TextKind = (typeof TEXT_KINDS)[number][0];

/** Text in CEL. Beside what would end it, `$` is escaped, which could begin a secret's reference. */
export function celText(text: string): string {
  const escaped = text.replace(/[^ -~]|[$'"\\]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
  return `'${escaped}'`;
}

function toLiteral(value: Exact): string | null {
  let literal: string | null = null;
  if (typeof value === "string") {
    literal = value.length <= MAX_LITERAL && !/\p{Cs}/u.test(value) ? celText(value) : null;
  } else if (value instanceof ExactNumber) {
    literal = /^-?\d{1,15}(\.\d{1,6})?$/.test(value.text) ? value.text.replace(/\.0+$|(\.\d*[1-9])0+$/, "$1") : null;
  } else if (Array.isArray(value)) {
    const items = value.length <= MAX_ITEMS ? value.map(toLiteral) : [null];
    literal = items.includes(null) ? null : `[${items.join(", ")}]`;
  } else if (value instanceof Map) {
    const pairs = value.size <= MAX_ITEMS ? [...value].map((pair) => pair.map(toLiteral)) : [[null]];
    literal = pairs.flat().includes(null) ? null : `{${pairs.map((pair) => pair.join(": ")).join(", ")}}`;
  } else literal = String(value);
  return literal !== null && literal.length <= 4 * MAX_LITERAL ? literal : null;
}

function classifyText(text: string): Pick<Sample, "kind" | "part"> {
  const start = text.slice(0, 4 * MAX_LITERAL);
  for (const [kind, pattern] of TEXT_KINDS) {
    const match = pattern.exec(start);
    if (match) return start === text || kind === "address" ? { kind, part: match[1] } : { kind: "other" };
  }
  return { kind: "text" };
}

export function toSample(value: Exact): Sample {
  const literal = toLiteral(value);
  if (typeof value === "string") return { literal, ...classifyText(value) };
  if (value instanceof ExactNumber) return { literal, kind: "number", part: literal ?? undefined };
  if (Array.isArray(value) && value.length <= MAX_ITEMS) return { literal, kind: "list", items: value.map(toSample) };
  return { literal, kind: value === null ? "null" : "other" };
}
