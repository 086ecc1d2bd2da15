import { type Node, parseTree } from "jsonc-parser";

/** A value with the text that it came from, which alone has a number's digits. */
export interface Json {
  text: string;
  node: Node;
}

export interface Member {
  /** A key, or the place in a list. */
  name: string | number;
  value: Node;
}

/** Also reads the start of a text that was cut off. */
export function parseJson(text: string): Json {
  return { text, node: parseTree(text) ?? { type: "string", value: text, offset: 0, length: text.length } };
}

export function sourceOf(text: string, { offset, length }: Node): string {
  return text.slice(offset, length < 0 ? undefined : offset + length);
}

/** The member that a child of an object or a list stands for; null for a key whose value was cut off. */
export function memberOf(child: Node, index: number): Member | null {
  if (child.type !== "property") return { name: index, value: child };
  const [key, value] = child.children ?? [];
  return key && value ? { name: key.value, value } : null;
}

/** Reads an object's fields and remembers which, so that all others can still be shown. */
export class Fields {
  private readonly taken = new Set<Node>();

  constructor(private readonly object: Node) {}

  /** The first of the named fields that `read` accepts. */
  take<Value>(names: string[], read: (value: Node) => Value | undefined): Value | undefined {
    if (this.object.type !== "object") return undefined;
    for (const property of this.object.children ?? []) {
      const [key, node] = property.children ?? [];
      const value = node && names.includes(key?.value) ? read(node) : undefined;
      if (value === undefined) continue;
      this.taken.add(property);
      return value;
    }
    return undefined;
  }

  string(...names: string[]): string | undefined {
    return this.take(names, asString);
  }

  /** The object without the fields that were taken; null when none is left. */
  rest(): Node | null {
    const children = this.object.children?.filter((property) => !this.taken.has(property));
    return children?.length ? { ...this.object, children } : null;
  }
}

export function asString(node: Node): string | undefined {
  return node.type === "string" ? node.value : undefined;
}

export type Path = (string | number)[];

/** `customer.name`, `items[0].price`. A name that could pass for a path is quoted. */
export function pathName(path: Path): string {
  const step = (name: string | number, place: number): string => {
    if (typeof name === "number") return `[${name}]`;
    return (place > 0 ? "." : "") + (/^[\p{L}\p{N}_$-]+$/u.test(name) ? name : JSON.stringify(name));
  };
  return path.map(step).join("");
}
