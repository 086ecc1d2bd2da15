import { findNodeAtLocation, type JSONPath, parseTree } from "jsonc-parser";

/** A member of valid JSON as it was written, with its digits. */
export function memberText(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const node = root && findNodeAtLocation(root, path);
  return node ? text.slice(node.offset, node.offset + node.length) : "";
}
