import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { memberOf, sourceOf } from "@/components/call/json";

/** A payload while it is edited. A number is the text that was typed, which may not be one yet. */
export type Value =
  { kind: "string" | "number"; text: string } | { kind: "boolean"; on: boolean } | { kind: "null" } | Group;

export interface Group {
  kind: "object" | "array";
  entries: Entry[];
}

export interface Entry {
  /** Stays with the entry when those before it are removed. */
  id: number;
  /** Empty in a list. */
  name: string;
  value: Value;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export const isNumber = (text: string): boolean => NUMBER.test(text.trim());
export const isGroup = (value: Value): value is Group => "entries" in value;

function fromNode(text: string, node: Node): Value {
  if (node.type === "string") return { kind: "string", text: node.value };
  if (node.type === "number") return { kind: "number", text: sourceOf(text, node) };
  if (node.type === "boolean") return { kind: "boolean", on: node.value };
  if (node.type !== "object" && node.type !== "array") return { kind: "null" };
  const members = (node.children ?? []).flatMap((child, index) => memberOf(child, index) ?? []);
  return {
    kind: node.type,
    entries: members.map(({ name, value }, id) => ({
      id,
      name: typeof name === "string" ? name : "",
      value: fromNode(text, value),
    })),
  };
}

/** Null unless the text is strict JSON and an object. */
export function readValues(text: string): Group | null {
  const errors: ParseError[] = [];
  const node = parseTree(text, errors, { disallowComments: true });
  return node?.type === "object" && errors.length === 0 ? (fromNode(text, node) as Group) : null;
}

/** JSON with the digits and the order as they are. With `margin` it is laid out in lines. */
export function writeValues(value: Value, margin?: string): string {
  if (value.kind === "null") return "null";
  if (value.kind === "boolean") return String(value.on);
  if (!isGroup(value)) return value.kind === "number" ? value.text.trim() : JSON.stringify(value.text);
  const [open, close] = value.kind === "object" ? "{}" : "[]";
  const inner = margin === undefined ? undefined : `${margin}  `;
  const colon = margin === undefined ? ":" : ": ";
  const parts = value.entries.map(
    (entry) => (value.kind === "object" ? JSON.stringify(entry.name) + colon : "") + writeValues(entry.value, inner),
  );
  if (inner === undefined || parts.length === 0) return `${open}${parts.join(",")}${close}`;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
}

export function countValues(value: Value): number {
  return isGroup(value) ? value.entries.reduce((sum, entry) => sum + countValues(entry.value), 1) : 1;
}

/** "amount", "to 2", "customer › name". */
export function labelOf(parent: string, group: Group, place: number): string {
  if (group.kind === "array") return `${parent} ${place + 1}`;
  const name = group.entries[place]?.name || '""';
  return parent ? `${parent} › ${name}` : name;
}

/** The labels of the numbers that are none. */
export function badNumbers(value: Value, label = ""): string[] {
  if (isGroup(value)) return value.entries.flatMap((entry, at) => badNumbers(entry.value, labelOf(label, value, at)));
  return value.kind === "number" && !isNumber(value.text) ? [label] : [];
}

function blankLike(value: Value): Value {
  if (isGroup(value)) {
    return { ...value, entries: value.entries.map((entry) => ({ ...entry, value: blankLike(entry.value) })) };
  }
  return "text" in value ? { ...value, text: "" } : value;
}

/** Adds a text field to an object, or to a list an empty item in the shape of its last. */
export function withEntry(group: Group, name = ""): Group {
  const last = group.entries.at(-1);
  const value: Value = last && group.kind === "array" ? blankLike(last.value) : { kind: "string", text: "" };
  return { ...group, entries: [...group.entries, { id: (last?.id ?? -1) + 1, name, value }] };
}
