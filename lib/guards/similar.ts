import { type Exact, ExactNumber, type ExactObject, pointerTo, shorten, stringifyExact } from "@/lib/model/json";
import type { GrantField, GrantTerms } from "@/lib/model/types/grant";

/** The steps to the free fields. An empty map is a free field. */
type Paths = Map<string, Paths>;

const MAX_FIELDS = 200;
const MAX_SHOWN = 300;

/** Names that commonly say to whom, where or what: freeing one frees far more than wording. */
const STEERING = /^(to|cc|bcc|reply_?to|recipients?|url|uri|host|command|cmd|script|sql|cwd|\w*(path|root|dir))$/i;

function pathsOf(pointers: string[]): Paths {
  const root: Paths = new Map();
  for (const pointer of pointers) {
    let paths = root;
    for (const escaped of pointer.split("/").slice(1)) {
      const step = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
      if (!paths.has(step)) paths.set(step, new Map());
      paths = paths.get(step) as Paths;
    }
  }
  return root;
}

function kindOf(value: Exact): GrantField["kind"] {
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "boolean";
  if (value instanceof ExactNumber) return "number";
  return Array.isArray(value) && value.length > 0 ? "list" : null;
}

function objectText(object: ExactObject, textOf: (member: Exact, key: string) => string): string {
  return `{${Array.from(object, ([key, member]) => `${JSON.stringify(key)}:${textOf(member, key)}`).sort()}}`;
}

/** All that stays of a free value: its kind, and for a list the kinds and keys of its items. No JSON looks like it. */
function outline(value: Exact): string {
  if (value instanceof Map) return objectText(value, outline);
  if (Array.isArray(value)) return `<list ${[...new Set(value.map(outline))].sort()}>`;
  return `<${kindOf(value)}>`;
}

function reaches(value: Exact | undefined, paths: Paths): boolean {
  if (paths.size === 0) return value !== undefined;
  return value instanceof Map && [...paths].every(([step, rest]) => reaches(value.get(step), rest));
}

function masked(object: ExactObject, paths: Paths): string {
  return objectText(object, (member, key) => {
    const rest = paths.get(key);
    if (!rest) return stringifyExact(member, true);
    return rest.size === 0 ? outline(member) : masked(member as ExactObject, rest);
  });
}

/**
 * One text for all objects that differ only in the free fields, and there only within their kind. Digits count and
 * the order of keys does not. Null if a free field is missing: to many targets, a filter left out means "all".
 */
export function patternOf(object: ExactObject, free: string[]): string | null {
  const paths = pathsOf(free);
  return reaches(object, paths) ? masked(object, paths) : null;
}

/** The values of an object, for a person to choose from. `inUrl` holds the pointers that the call's URL is made of. */
export function fieldsOf(object: ExactObject, inUrl: string[]): Pick<GrantTerms, "fields" | "moreFields"> {
  const fields: GrantField[] = [];
  let moreFields = 0;
  const visit = (parent: ExactObject, start: string): void => {
    for (const [key, value] of parent) {
      const pointer = start + pointerTo([key]);
      if (value instanceof Map && value.size > 0) visit(value, pointer);
      else if (fields.length === MAX_FIELDS || pointer.length > MAX_SHOWN) moreFields++;
      else {
        const steers = inUrl.includes(pointer) || STEERING.test(key);
        fields.push({
          pointer,
          value: shorten(stringifyExact(value), MAX_SHOWN),
          kind: kindOf(value),
          steers,
          free: false,
        });
      }
    }
  };
  visit(object, "");
  return { fields, moreFields };
}
