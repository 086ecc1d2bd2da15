import type { AnySchemaObject, FuncKeywordDefinition } from "ajv/dist/2020.js";
import { ExactNumber, shorten } from "@/lib/model/json";
import { isMultiple, toNumber } from "./numbers";

/** Inherits nothing, so that `constructor` and `__proto__` are keys like any other. */
const BARE = Object.create(null);

/** ajv knows only doubles. The integers that these round are kept here, by the object or list that holds them. */
const largeIntegers = new WeakMap<object, Map<string, bigint>>();

type Container = Record<string | number, unknown>;

/** A payload or a schema as the plain JSON that ajv reads. */
export function toPlain(value: unknown, parent?: object, key?: string | number): unknown {
  const digits = value instanceof ExactNumber ? value.text : typeof value === "number" && String(value);
  const scalar = digits ? toNumber(digits) : value;
  if (typeof scalar === "bigint") {
    if (parent && !Number.isSafeInteger(Number(scalar))) {
      largeIntegers.set(parent, (largeIntegers.get(parent) ?? new Map()).set(String(key), scalar));
    }
    return Number(scalar);
  }
  if (typeof scalar !== "object" || scalar === null) return scalar;
  if (Array.isArray(scalar)) {
    const items: unknown[] = [];
    for (const item of scalar) items.push(toPlain(item, items, items.length));
    return items;
  }
  const members: Container = Object.create(BARE);
  for (const [name, member] of scalar instanceof Map ? scalar : Object.entries(scalar)) {
    members[name] = toPlain(member, members, name);
  }
  return members;
}

/** Gives a member of a plain value another key, with every digit of a large integer. */
export function moveMember(parent: Container, from: string, to: string): void {
  parent[to] = parent[from];
  delete parent[from];
  const integers = largeIntegers.get(parent);
  const large = integers?.get(from);
  if (large !== undefined) integers?.set(to, large);
}

function exact(value: unknown, parent: object | undefined, key: string | number | undefined): unknown {
  return (typeof value === "number" && parent && largeIntegers.get(parent)?.get(String(key))) || value;
}

function memberOf(parent: object, key: string | number): unknown {
  return exact((parent as Container)[key], parent, key);
}

/** One text for all values that JSON Schema calls equal. */
function identity(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `[${identities(value).join()}]`;
  const members = Object.keys(value).map((key) => `${JSON.stringify(key)}:${identity(memberOf(value, key))}`);
  return `{${members.sort().join()}}`;
}

function identities(list: unknown[]): string[] {
  return list.map((_item, index) => identity(memberOf(list, index)));
}

function keyword<Value>(
  name: string,
  type: FuncKeywordDefinition["type"],
  build: (setting: Value) => { fits: (value: Value) => boolean; message: string },
): FuncKeywordDefinition {
  return {
    keyword: name,
    type,
    compile(_setting: unknown, schema: AnySchemaObject) {
      const { fits, message } = build(memberOf(schema, name) as Value);
      const validate: ReturnType<NonNullable<FuncKeywordDefinition["compile"]>> = (value, place) => {
        if (fits(exact(value, place?.parentData, place?.parentDataProperty) as Value)) return true;
        validate.errors = [{ keyword: name, message, params: {} }];
        return false;
      };
      return validate;
    },
  };
}

function bound(
  name: string,
  words: string,
  holds: (value: number | bigint, limit: number | bigint) => boolean,
): FuncKeywordDefinition {
  return keyword<number | bigint>(name, "number", (limit) => ({
    fits: (value) => holds(value, limit),
    message: `must be ${words} ${limit}`,
  }));
}

function oneOf(allowed: string[]): { fits: (value: unknown) => boolean; message: string } {
  const known = new Set(allowed);
  return {
    fits: (value) => known.has(identity(value)),
    message: `must be ${allowed.length > 1 ? "one of " : ""}${shorten(allowed.join(", "), 200)}`,
  };
}

/** In place of ajv's own, which round large integers, divide in binary and compare every item with every other. */
export const EXACT_KEYWORDS = [
  bound("minimum", "at least", (value, limit) => value >= limit),
  bound("maximum", "at most", (value, limit) => value <= limit),
  bound("exclusiveMinimum", "greater than", (value, limit) => value > limit),
  bound("exclusiveMaximum", "less than", (value, limit) => value < limit),
  bound("multipleOf", "a multiple of", isMultiple),
  keyword<unknown>("const", undefined, (allowed) => oneOf([identity(allowed)])),
  keyword<unknown>("enum", undefined, (allowed) => oneOf(identities(allowed as unknown[]))),
  keyword<unknown>("uniqueItems", "array", (wanted) => ({
    fits: (list) => !wanted || new Set(identities(list as unknown[])).size === (list as unknown[]).length,
    message: "must not hold the same item twice",
  })),
];
