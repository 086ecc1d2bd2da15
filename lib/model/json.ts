import { printParseErrorCode, visit } from "jsonc-parser";
import { Problem } from "./problem";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_DEPTH = 64;

/** A number with the digits it was written with. */
export class ExactNumber {
  constructor(readonly text: string) {}
}

/** A Map keeps the order of keys such as "2" and "1", and has no trouble with `__proto__`. */
export type ExactObject = Map<string, Exact>;
export type Exact = null | boolean | string | ExactNumber | Exact[] | ExactObject;

/** An object or a list that was checked on another thread, as `stringifyExact` wrote it there. */
export class JsonText {
  constructor(readonly json: string) {}
}

export function jsonOf(value: Exact | JsonText): string {
  return value instanceof JsonText ? value.json : stringifyExact(value);
}

export function pointerTo(path: readonly PropertyKey[]): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Parses strict JSON without losing a digit or the order of keys. Refuses duplicate keys and deep nesting. */
export function parseExact(text: string, maxDepth: number = MAX_DEPTH): Exact {
  const open: (Exact[] | ExactObject)[] = [];
  let root: Exact = null;
  let key = "";
  const add = (value: Exact): void => {
    const parent = open[open.length - 1];
    if (parent === undefined) root = value;
    else if (Array.isArray(parent)) parent.push(value);
    else parent.set(key, value);
  };
  const enter = (container: Exact[] | ExactObject): void => {
    add(container);
    if (open.push(container) > maxDepth) {
      throw new Problem("too_deep", `The JSON is nested more than ${maxDepth} levels deep.`);
    }
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: () => enter(new Map()),
      onArrayBegin: () => enter([]),
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty: (name, _offset, _length, _line, _column, path) => {
        key = name;
        if (!(open[open.length - 1] as ExactObject).has(name)) return;
        const pointer = shorten(pointerTo([...path(), name]));
        throw new Problem("duplicate_key", `The key ${pointer} occurs twice. Send each key once.`, {
          errors: [{ pointer, detail: "occurs twice" }],
        });
      },
      onLiteralValue: (value, offset, length) =>
        add(typeof value === "number" ? new ExactNumber(text.slice(offset, offset + length)) : value),
      onError: (code, _offset, _length, line, column) => {
        const fault = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase();
        throw new Problem("invalid_json", `Not valid JSON at line ${line + 1}, column ${column + 1}: ${fault}.`);
      },
    },
    { disallowComments: true },
  );
  return root;
}

/** Whatever `JSON.stringify` might escape. */
const NOT_PLAIN = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

/** `JSON.stringify` for one string, at a fraction of its cost where there is nothing to escape. */
export function quote(text: string): string {
  return NOT_PLAIN.test(text) ? JSON.stringify(text) : `"${text}"`;
}

/** Compact JSON with the original digits. Sorted keys give equal values one text. */
export function stringifyExact(value: Exact, sortKeys = false): string {
  if (typeof value === "string") return quote(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof ExactNumber) return value.text;
  const parts: string[] = [];
  if (Array.isArray(value)) {
    for (const item of value) parts.push(stringifyExact(item, sortKeys));
    return `[${parts.join(",")}]`;
  }
  value.forEach((member, key) => void parts.push(`${quote(key)}:${stringifyExact(member, sortKeys)}`));
  return `{${(sortKeys ? parts.sort() : parts).join(",")}}`;
}

/** Adds every key and string of a value to `strings`. Keys count, or `{"restart": true}` would hide the word. */
export function collectStrings(value: Exact, strings: string[] = []): string[] {
  if (typeof value === "string") strings.push(value);
  else if (Array.isArray(value)) for (const item of value) collectStrings(item, strings);
  else if (value instanceof Map) {
    for (const [key, member] of value) collectStrings(member, collectStrings(key, strings));
  }
  return strings;
}

/** Cuts text that is quoted in a message, and says so. */
export function shorten(text: string, max = 500): string {
  return text.length > max ? `${text.slice(0, max - 1)}…` : text;
}
