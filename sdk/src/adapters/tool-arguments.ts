// A tool's schema may fill in, convert or drop arguments. The gate must judge the result, which the function gets.
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../execute";
import { type Fields, isObject } from "../fields";
import { parse, stringify } from "../json";

/** Applies a tool's schema. Throws if the arguments do not fit. */
export type SchemaParser = (written: object) => unknown;

function isPlainObject(value: unknown): value is Fields {
  return isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Throws for a value of which JSON would hide a part, such as an instance with private fields. */
function toJson(value: unknown, path: string): unknown {
  if (value == null || ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value)) return value;
  if (Array.isArray(value) || value instanceof Set || value instanceof Map)
    return [...value].map((item, index) => toJson(item, `${path}/${index}`));
  if (isPlainObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, toJson(member, `${path}/${key}`)]));
  const json = (value as { toJSON?(): unknown }).toJSON?.();
  if (json != null) return toJson(json, path);
  const what =
    typeof value === "number" || value instanceof Date ? value : `a ${value.constructor.name} without toJSON`;
  throw new TypeError(`the argument at "${path || "/"}" is ${what}, which cannot be shown as JSON`);
}

/** A payload is an object, so a tool that takes a single value has it under `input`. */
function toPayload(value: unknown): object {
  const json = toJson(value, "");
  return parse(stringify(isObject(json) ? json : { input: json })) as object;
}

/** The edit, with the model's own input wherever the reviewer changed nothing, so that nothing is converted twice. */
function applyEdit(written: unknown, shown: unknown, edit: unknown): unknown {
  const member = (key: string | number, value: unknown): unknown =>
    applyEdit(Object(written)[key], Object(shown)[key], value);
  if (isObject(edit) && isObject(written))
    return Object.fromEntries(Object.entries(edit).map(([key, value]) => [key, member(key, value)]));
  if (written !== undefined && isDeepStrictEqual(shown, edit)) return written;
  return Array.isArray(edit) && Array.isArray(written) ? edit.map((item, index) => member(index, item)) : edit;
}

/** The arguments of one tool call, after the tool's schema has been applied once. */
export class ToolArguments {
  readonly #parsed: unknown;
  readonly #parser: SchemaParser;

  constructor(
    /** As the model wrote them. Unlike a random default, they are the same in a replay. */
    readonly written: object,
    parsed: unknown,
    parser: SchemaParser,
  ) {
    this.#parsed = parsed;
    this.#parser = parser;
  }

  /** What the gate judges, shows and records. Throws if JSON cannot show the arguments. */
  toPayload(): object {
    return toPayload(this.#parsed);
  }

  /** The value for the function that says exactly what this payload says. Throws if the schema gives no such value. */
  async valueFor(payload: object): Promise<unknown> {
    const [shown, approved] = [this.toPayload(), toPayload(payload)];
    if (isDeepStrictEqual(shown, approved)) return this.#parsed;
    let value: unknown;
    try {
      value = await this.#parser(applyEdit(this.written, shown, approved) as object);
    } catch (error) {
      throw new Error(`it does not fit the tool's schema (${messageOf(error)})`);
    }
    if (isDeepStrictEqual(toPayload(value), approved)) return value;
    throw new Error("the tool's schema would add, drop or change a field of it");
  }
}
