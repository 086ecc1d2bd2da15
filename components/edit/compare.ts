import type { Node } from "jsonc-parser";
import { type Json, memberOf, type Path, sourceOf } from "@/components/call/json";

/** A value that was changed, added or removed. */
export interface Difference {
  path: Path;
  before?: Json;
  after?: Json;
}

/** Lists of plain values, such as recipients, read best whole. */
function canOpen(before: Node, after: Node): boolean {
  if (before.type !== after.type || !before.children) return false;
  if (before.type === "object") return true;
  return before.children.length === after.children?.length && before.children.some((item) => item.children);
}

function membersOf({ text, node }: Json): Map<string | number, Json> {
  const members = (node.children ?? []).flatMap((child, index) => memberOf(child, index) ?? []);
  return new Map(members.map(({ name, value }) => [name, { text, node: value }]));
}

/** Compares compact JSON by its text, so that 10.5 differs from 10.50. */
export function differences(before: Json | undefined, after: Json | undefined, path: Path = []): Difference[] {
  if (!before || !after) return [{ path, before, after }];
  if (sourceOf(before.text, before.node) === sourceOf(after.text, after.node)) return [];
  if (!canOpen(before.node, after.node)) return [{ path, before, after }];
  const [olds, news] = [membersOf(before), membersOf(after)];
  const names = new Set([...olds.keys(), ...news.keys()]);
  return [...names].flatMap((name) => differences(olds.get(name), news.get(name), [...path, name]));
}
