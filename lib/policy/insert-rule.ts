import { isDeepStrictEqual } from "node:util";
import { Document, isCollection, isMap, isNode, isScalar, isSeq, type Node, type YAMLMap, type YAMLSeq } from "yaml";
import { Problem } from "@/lib/model/problem";
import type { SuggestedRule } from "@/lib/model/types/policy";
import { Source } from "./source";
import { type Splice, spliced } from "./splice";

/** The rule as it is written: in the order that people read it in, and with one agent as a name. */
function entryOf({ id, agent, action, when, effect }: SuggestedRule): object {
  return { id, agent: agent.length === 1 ? agent[0] : agent, action, ...(when && { when }), effect };
}

function print(rule: SuggestedRule, flow: boolean): string {
  const document = new Document(entryOf(rule), { flow });
  const agents = document.get("agent");
  if (isSeq(agents)) agents.flow = true;
  const when = document.get("when", true);
  if (isScalar(when)) when.type = "QUOTE_DOUBLE";
  return document.toString({ lineWidth: 0, flowCollectionPadding: flow, doubleQuotedAsJSON: true }).trimEnd();
}

/** The rule as an item of a list whose dashes stand after `indent`. */
export function ruleItem(rule: SuggestedRule, indent = "", flow = false): string {
  return `${indent}- ${print(rule, flow).replaceAll("\n", `\n${indent}  `)}`;
}

/** `wanted`, or that with the lowest number that makes it new. */
export function freeId(wanted: string, taken: Set<string>): string {
  let id = wanted;
  for (let number = 2; taken.has(id.toLowerCase()); number++) id = `${wanted}-${number}`;
  taken.add(id.toLowerCase());
  return id;
}

/** Where a node's own text ends. Its range can reach over the comments and blank lines that follow. */
function endOf(node: unknown, text: string): number {
  if (isCollection(node) && !node.flow) {
    const pair = isMap(node) ? node.items.at(-1) : undefined;
    return endOf(pair ? (pair.value ?? pair.key) : node.items.at(-1), text);
  }
  return text.slice(0, (node as Node).range?.[1]).trimEnd().length;
}

function at(offset: number, text: string): Splice {
  return { from: offset, to: offset, text };
}

/** After the line in which the node ends, and so after that line's comment. */
function below(node: unknown, text: string, lines: string): Splice {
  const end = endOf(node, text);
  return at(end + text.slice(end).search(/[\r\n]|$/), `\n${lines}`);
}

function indentOf({ range }: Node, text: string): string {
  const before = text.slice(0, range?.[0]).replace(/^\uFEFF/, "");
  return " ".repeat(before.length - 1 - Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")));
}

function intoFlow(collection: YAMLMap | YAMLSeq, text: string, item: string): Splice {
  const last = isMap(collection) ? collection.items.at(-1)?.value : collection.items.at(-1);
  if (!isNode(last)) return at((collection.range?.[0] ?? 0) + 1, item);
  const hasLines = /[\r\n]/.test(text.slice(collection.range?.[0], last.range?.[0])) && !isMap(collection);
  return at(endOf(last, text), hasLines ? `,\n${indentOf(last, text)}${item}` : `, ${item}`);
}

function placeFor(rule: SuggestedRule, { document }: Source, text: string): Splice {
  const root = document.contents;
  if (!isMap(root)) return at(text.length, `${/(^|[\r\n])$/.test(text) ? "" : "\n"}rules:\n${ruleItem(rule, "  ")}\n`);
  const pair = root.items.find(({ key }) => isScalar(key) && key.value === "rules");
  const rules = pair?.value;
  // A policy that is written as JSON stays JSON.
  const inFlow = root.flow ? JSON.stringify(entryOf(rule)) : print(rule, true);
  if (isSeq(rules) && rules.flow) return intoFlow(rules, text, inFlow);
  if (isSeq(rules)) {
    const last = rules.items.at(-1);
    return below(rules, text, ruleItem(rule, indentOf(rules, text), isMap(last) && last.flow));
  }
  const [from = 0, to = 0] = (isNode(rules) && rules.range) || [];
  if (to > from) return { from, to, text: `[${inFlow}]` };
  if (root.flow) return intoFlow(root, text, `"rules": [${inFlow}]`);
  const indent = indentOf(root, text);
  const item = ruleItem(rule, `${indent}  `);
  if (pair) return below(pair.key, text, item);
  // Comments at the end belong to what stands above them, unless a `...` ends the document first.
  if (document.directives?.docEnd) return below(root, text, `${indent}rules:\n${item}`);
  return at(text.length, `${/[\r\n]$/.test(text) ? "" : "\n"}\n${indent}rules:\n${item}\n`);
}

function parsed(text: string): unknown {
  try {
    return new Source(text).value;
  } catch {
    return undefined;
  }
}

/** The text with the rule after its last one, under an id that is free. No other character changes. */
export function insertRule(text: string, wanted: SuggestedRule): string {
  const source = new Source(text);
  const file = (source.value ?? {}) as { rules?: unknown; limits?: unknown };
  const entries = [file.rules, file.limits].flat() as ({ id?: unknown } | undefined)[];
  const rule = { ...wanted, id: freeId(wanted.id, new Set(entries.map((entry) => String(entry?.id).toLowerCase()))) };
  const splice = placeFor(rule, source, text);
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const result = spliced(text, [{ ...splice, text: splice.text.replaceAll("\n", lineBreak) }]);
  const expected = { ...file, rules: [file.rules ?? [], entryOf(rule)].flat() };
  if (isDeepStrictEqual(parsed(result), expected)) return result;
  throw new Problem("invalid_input", "The rule cannot be added to `rules` as that is written. Paste it in yourself.");
}
