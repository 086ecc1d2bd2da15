import { type Exact, isJson, parseExact, pointerTo, stringifyExact } from "./json";
import type { Field } from "./types/decision";
import type { JsonText } from "./types/request";

/** Taking a longer part apart would hold up other requests, and nobody compares it field by field. */
const MAX_SPLIT_LENGTH = 32 * 1024;

/** Every key repeats the path to it, so long keys could make the fields far longer than the text. */
const MAX_PATH_LENGTH = 200;

function leaves(part: Field["part"], path: string, value: Exact): Field[] {
  if (!(value instanceof Map) || value.size === 0 || path.length > MAX_PATH_LENGTH)
    return [{ part, path, value: stringifyExact(value) }];
  return [...value].flatMap(([key, member]) => leaves(part, path + pointerTo([key]), member));
}

/** All of one part of a request, as fields. */
export function fieldsIn(part: Field["part"], text: JsonText | null | undefined): Field[] {
  if (!text) return [];
  // A damaged part must not take its group's page with it.
  if (!isJson(text)) return [{ part, path: "", value: JSON.stringify(text) }];
  // A call may hold the payload, and so be deeper than a payload can be.
  return text.length > MAX_SPLIT_LENGTH
    ? [{ part, path: "", value: text }]
    : leaves(part, "", parseExact(text, Infinity));
}

/** The fields that all have alike, and what is left of each. */
export function compareFields(requests: Field[][]): { shared: Field[]; own: Field[][] } {
  const name = ({ part, path }: Field): string => part + path;
  const [first = [], ...others] = requests;
  let shared = first;
  for (const fields of others) {
    const values = new Map(fields.map((field) => [name(field), field.value]));
    shared = shared.filter((field) => values.get(name(field)) === field.value);
  }
  const names = new Set(shared.map(name));
  return { shared, own: requests.map((fields) => fields.filter((field) => !names.has(name(field)))) };
}
