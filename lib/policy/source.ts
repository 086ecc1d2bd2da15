import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  Scalar,
  visit,
  type YAMLError,
} from "yaml";
import type { ZodType } from "zod";
import { pathText } from "@/lib/calls/invalid";
import { type Exact, ExactNumber, pointerTo, shorten } from "@/lib/model/json";
import { type FieldError, Problem } from "@/lib/model/problem";
import { causeOf } from "./fields";

const MAX_POLICY_BYTES = 1024 * 1024;
const MAX_ALIASES = 1000;
const MAX_FAULTS = 100;
/** YAML also has forms such as `0x1F` and `.5`. */
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

const YAML_CAUSES: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: 'a policy is one YAML document; remove the "---" and join the parts',
  TAB_AS_INDENT: "YAML is indented with spaces, not tabs",
  NON_STRING_KEY: 'a key must be plain text; put a value that holds "{" in quotes',
};

interface Fault {
  line: number;
  path: readonly PropertyKey[];
  cause: string;
}

/** A policy's text: its value, and the faults found in it with their lines. */
export class Source {
  /** Integers are bigints, so that a schema's large ones keep their digits. */
  readonly value: unknown;
  readonly document: Document;
  private readonly lines = new LineCounter();
  private readonly faults: Fault[] = [];
  private exact?: Exact;

  private static latest?: { text: string; source: WeakRef<Source> };

  /** Like the constructor, but cached: the editor masks, compiles and warns about one text in turn. */
  static parse(text: string): Source {
    const cached = Source.latest?.text === text ? Source.latest.source.deref() : undefined;
    if (cached?.faults.length === 0) return cached;
    const source = new Source(text);
    // The syntax tree is many times the size of the text, so the cache does not keep it alive.
    Source.latest = { text, source: new WeakRef(source) };
    return source;
  }

  /** Throws `invalid_policy` unless the text is one plain YAML document within the limits. */
  constructor(text: string) {
    if (Buffer.byteLength(text) > MAX_POLICY_BYTES) this.refuse(0, "the policy is larger than 1 MiB");
    // YAML takes a lone CR for a line break, but the parser does not: one comment would swallow the file.
    this.document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
      schema: "core",
      merge: true,
      intAsBigInt: true,
      stringKeys: true,
      // The parser's own check takes quadratic time, and does not name the key.
      uniqueKeys: false,
      prettyErrors: false,
      lineCounter: this.lines,
    });
    // A rule that looks for a garbled word would never match.
    const garbled = text.search(/[\0\uFFFD]/);
    if (garbled >= 0) this.refuse(garbled, "the file is not UTF-8 text; save it as UTF-8");
    // After a syntax error the parser only guesses, so the first one is the one to fix.
    const [error] = this.document.errors;
    if (error) this.refuse(error.pos[0], syntaxCause(error, text));
    this.checkNodes(text.length);
    this.throwFaults();
    try {
      this.value = this.document.toJS({ maxAliasCount: -1 });
    } catch (error) {
      this.refuse(0, `not valid YAML: ${(error as Error).message}`);
    }
  }

  /** The value at `path` as `shape` reads it; if it has faults, they are noted and there is none. */
  read<Value>(shape: ZodType<Value>, value: unknown, path: PropertyKey[]): Value | undefined {
    const result = shape.safeParse(value);
    for (const issue of result.error?.issues ?? []) this.fault([...path, ...issue.path], causeOf(issue));
    return result.data;
  }

  /** The entries under a heading whose names ignore case. A name that is there twice is a fault. */
  entriesIgnoringCase(heading: string, declared: Record<string, unknown>, noun: string): [string, unknown][] {
    const spellings = new Map<string, string>();
    for (const name of Object.keys(declared)) {
      const twin = spellings.get(name.toLowerCase());
      if (twin !== undefined) this.fault([heading, name], `is the same ${noun} as "${twin}", since names ignore case`);
      spellings.set(name.toLowerCase(), name);
    }
    return Object.entries(declared);
  }

  /** The value under these keys, with the order of keys and the digits that the file has. */
  exactAt(keys: string[]): Exact {
    if (this.exact === undefined) {
      // `value` has been taken from the document already, and lines are found by keys alone.
      visit(this.document, {
        Scalar: (_key, node) => {
          if (typeof node.value !== "number" && typeof node.value !== "bigint") return;
          node.value = new ExactNumber(JSON_NUMBER.exec(node.source ?? "")?.[0] ?? String(node.value));
        },
      });
      this.exact = this.document.toJS({ maxAliasCount: -1, mapAsMap: true }) as Exact;
    }
    return keys.reduce((value, key) => (value instanceof Map ? (value.get(key) ?? null) : null), this.exact);
  }

  /** Every place in `value` that one of these scalars fills. Aliases and `<<` give a scalar several. */
  placesOf(scalars: Scalar[]): [scalar: Scalar, path: string[]][] {
    const values = scalars.map(({ value }) => value);
    for (const scalar of scalars) scalar.value = scalar;
    const marked = this.document.toJS({ maxAliasCount: -1 });
    for (const [index, scalar] of scalars.entries()) scalar.value = values[index];
    const within = (value: unknown, path: string[]): [Scalar, string[]][] => {
      if (value instanceof Scalar) return [[value, path]];
      if (typeof value !== "object" || value === null) return [];
      return Object.entries(value).flatMap(([key, member]) => within(member, [...path, key]));
    };
    return within(marked, []);
  }

  fault(path: readonly PropertyKey[], cause: string): void {
    this.faults.push({ line: this.faults.length < MAX_FAULTS ? this.lineOf(path) : Infinity, path, cause });
  }

  /** Refuses the policy if anything was found. */
  throwFaults(): void {
    if (this.faults.length > 0) throw this.problem();
  }

  private problem(): Problem {
    const listed = this.faults.slice(0, MAX_FAULTS).sort((one, other) => one.line - other.line);
    const lines = listed.map(
      ({ line, path, cause }) => `line ${line}: ${path.length > 0 ? `${pathText(path)}: ` : ""}${cause}`,
    );
    if (this.faults.length > listed.length) lines.push(`and ${this.faults.length - listed.length} more`);
    const errors = listed.map(
      ({ line, path, cause }): FieldError => ({ pointer: pointerTo(path), detail: cause, line }),
    );
    return new Problem("invalid_policy", lines.join("\n"), { errors });
  }

  private faultAt(offset: number, cause: string): void {
    this.faults.push({ line: this.lineAt(offset), path: [], cause });
  }

  private refuse(offset: number, cause: string): never {
    this.faultAt(offset, cause);
    throw this.problem();
  }

  private lineAt(offset: number): number {
    return Math.max(1, this.lines.linePos(offset).line);
  }

  /** The line of the last step of `path` that is written in the file. */
  lineOf(path: readonly PropertyKey[]): number {
    let node: unknown = this.document.contents;
    let offset = startOf(node) ?? 0;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === String(step)) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      offset = startOf(pair?.key ?? node) ?? offset;
    }
    return this.lineAt(offset);
  }

  /** Refuses what YAML allows but would change the policy unseen, or blow it up. */
  private checkNodes(length: number): void {
    const anchors = new Map<string, Node>();
    const sizes = new Map<unknown, number>();
    let expanded = length;
    let aliases = 0;
    visit(this.document, {
      Value: (_key, node) => {
        const [start = 0, end = 0] = node.range ?? [];
        // `when: ! has(x)` would lose its "!".
        if (node.tag !== undefined)
          this.faultAt(start, 'YAML reads "!" as a tag; put a value that starts with it in quotes');
        if (node.anchor) {
          anchors.set(node.anchor, node);
          sizes.set(node, end - start);
        }
        if (isMap(node)) this.checkKeys(node.items.map(({ key }) => key));
      },
      Alias: (_key, alias, ancestors) => {
        const start = startOf(alias) ?? 0;
        const target = anchors.get(alias.source);
        if (!target) {
          return this.faultAt(
            start,
            `YAML reads *${shorten(alias.source, 80)} as an alias; put a pattern that starts with "*" in quotes`,
          );
        }
        if (ancestors.includes(target)) this.refuse(start, "an alias must not stand inside its own anchor");
        const size = sizes.get(target) ?? 0;
        for (const ancestor of ancestors) sizes.set(ancestor, (sizes.get(ancestor) ?? 0) + size);
        expanded += size;
        if (expanded > MAX_POLICY_BYTES)
          this.refuse(start, "with its aliases written out, the policy is larger than 1 MiB");
        if (++aliases > MAX_ALIASES) this.refuse(start, `the policy has more than ${MAX_ALIASES} aliases`);
      },
    });
  }

  private checkKeys(keys: unknown[]): void {
    const seen = new Set<unknown>();
    for (const key of keys) {
      const name = isScalar(key) ? key.value : key;
      if (seen.has(name)) this.faultAt(startOf(key) ?? 0, `the key "${shorten(String(name), 80)}" occurs twice`);
      // The validators skip this key, which would drop a setting without a word.
      if (name === "__proto__") this.faultAt(startOf(key) ?? 0, '"__proto__" cannot be a key in a policy');
      seen.add(name);
    }
  }
}

/** The parser reports where it lost the thread, which can be some lines after the slip. */
function syntaxCause({ code, message, pos }: YAMLError, text: string): string {
  const lines = text.split("\n");
  const line = lines[text.slice(0, pos[0]).split("\n").length - 1] ?? "";
  const noBreakSpaceAt = lines.findIndex((other) => /^[^#"'\u00a0]*\u00a0/.test(other));
  let hint = "";
  if (/^```/m.test(text)) hint = "; remove the ``` lines of the Markdown fence";
  else if (noBreakSpaceAt >= 0) hint = `; line ${noBreakSpaceAt + 1} has a no-break space, which is no space to YAML`;
  else if (/: [^"']*?([!*{]|: )/.test(line.slice(0, 500))) hint = "; a value with ! * { or : in it may need quotes";
  return YAML_CAUSES[code] ?? `not valid YAML: ${shorten(message, 200)}${hint}`;
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}
