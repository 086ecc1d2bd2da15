import { randomUUID } from "node:crypto";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { roundedNumbers } from "./numbers";

/** Like `JSON.stringify`, but a `bigint` keeps its digits, and a value that would silently change is refused. */
export function stringify(value: unknown): string {
  const mark = randomUUID();
  const text = JSON.stringify(value ?? null, (key, member) => {
    const isLost =
      member instanceof Map || member instanceof Set || (typeof member === "number" && !Number.isFinite(member));
    if (isLost) throw new TypeError(`JSON cannot hold ${String(member)}${key && `, at "${key}"`}.`);
    return typeof member === "bigint" ? mark + member : member;
  });
  return text?.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") ?? "null";
}

function build(node: Node, text: string, like: unknown): unknown {
  const written = text.slice(node.offset, node.offset + node.length);
  const known = like as Record<string, unknown> | undefined;
  const isTyped = typeof like === "bigint" || typeof like === "number" || typeof known?.toJSON === "function";
  if (isTyped && stringify(like) === written) return like;
  const children = node.children ?? [];
  if (node.type === "array") return children.map((item, index) => build(item, text, known?.[index]));
  if (node.type === "object") {
    const members = children.map((member) => member.children as [Node, Node]);
    return Object.fromEntries(members.map(([key, value]) => [key.value, build(value, text, known?.[key.value])]));
  }
  return /^-?\d+$/.test(written) && !Number.isSafeInteger(node.value) ? BigInt(written) : node.value;
}

/**
 * Parses valid JSON. An integer that a `number` cannot hold becomes a `bigint`. Where the text says what `like` says
 * in the same place, the value keeps its type, so that `5n` and a `Date` come back as they were sent.
 */
export function parse(text: string, like?: unknown): unknown {
  return build(parseTree(text) as Node, text, like);
}

/** The first number in a field of this object that `parse` has to round. */
export function roundedIn(text: string, field: string): string | undefined {
  const { offset, length } = findNodeAtLocation(parseTree(text) as Node, [field]) as Node;
  return roundedNumbers(text.slice(offset, offset + length)).find((written) => !/^-?\d+$/.test(written));
}

/** Frameworks pass objects around as text, and the policy's schemas describe the objects. */
export function structured(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    JSON.parse(value);
    return parse(value);
  } catch {
    return value;
  }
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : stringify(value);
}

/** For a framework that will pass the value to `JSON.stringify`: one that holds a `bigint` goes as its JSON text. */
export function withoutBigInts(value: unknown): unknown {
  try {
    JSON.stringify(value);
    return value;
  } catch {
    return stringify(value);
  }
}
