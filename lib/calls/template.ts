import { type Exact, type ExactObject, shorten } from "@/lib/model/json";
import { percentEncode, scalarText } from "./form";
import { Invalid } from "./invalid";

export const MAX_URL_LENGTH = 8192;
export const URL_TOO_LONG = `makes the URL longer than ${MAX_URL_LENGTH} characters`;

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
/** URL parsers and servers resolve these, also when the dots are encoded. */
const DOT_SEGMENT = /^(\.|%2e){1,2}$/i;

/** The path to a value, starting with `payload` or `result`. */
type Field = string[];
/** Encoded text and the fields between it. */
type Parts = (string | Field)[];

/** An action's `call`, such as `GET /tickets/{id}?expand=owner`, taken apart. */
export interface CallTemplate {
  method: string;
  segments: Parts[];
  /** `rest` starts at the `=`. */
  parameters: { name: Parts; rest: Parts }[];
  fields: Field[];
}

export interface TemplateValues {
  payload: ExactObject;
  result?: Exact;
}

export function parseTemplate(text: string): CallTemplate {
  const [, method = "", path = "", query = ""] = /^(\S*) *([^?]*)\??(.*)$/s.exec(text.trim()) ?? [];
  if (!METHODS.includes(method)) {
    throw new Invalid(`must start with one of ${METHODS.join(", ")}, in capitals, as in "GET /tickets/{id}"`);
  }
  if (path !== "" && !path.startsWith("/")) {
    throw new Invalid('needs a path that starts with "/"; the host comes from the connector\'s baseUrl');
  }
  if (text.includes("${")) {
    throw new Invalid(
      "cannot hold ${…}: write {field} for a payload's field, and put secrets in the connector's headers or query",
    );
  }
  if (path.split("/").some((segment) => DOT_SEGMENT.test(segment))) {
    throw new Invalid('must not have "." or ".." in its path');
  }
  const segments = path.split("/").map(parseParts);
  const parameters = (query.match(/[^&]+/g) ?? []).map((parameter) => {
    const name = parameter.split("=", 1)[0] as string;
    return { name: parseParts(name), rest: parseParts(parameter.slice(name.length)) };
  });
  const parts = [...segments, ...parameters.flatMap(({ name, rest }) => [name, rest])].flat();
  return { method, segments, parameters, fields: parts.filter(isField) };
}

function isField(part: string | Field): part is Field {
  return typeof part !== "string";
}

function parseParts(text: string): Parts {
  return text.split(/\{([^{}]*)\}/).map((piece, index) => (index % 2 === 0 ? encodeLiteral(piece) : parseField(piece)));
}

function parseField(name: string): Field {
  if (/^[\p{L}\p{N}_-]+$/u.test(name)) return ["payload", name];
  if (/^result(\.[^.\s]+)+$/.test(name)) return name.split(".");
  throw new Invalid(
    `{${shorten(name, 80)}} must name a top-level field of the payload in letters, digits, "_" and "-"`,
  );
}

function encodeLiteral(text: string): string {
  const stray = /[{}#\\\p{Cc}]|%(?![0-9A-Fa-f]{2})/u.exec(text)?.[0];
  if (stray !== undefined) {
    throw new Invalid(`has a stray ${JSON.stringify(stray)}; if it is meant, write ${percentEncode(stray, [])}`);
  }
  return text.replace(/[^\w.~!$&()*+,;=:@/?%[\]-]+/g, (unsafe) => percentEncode(unsafe, []));
}

/** The path with its fields filled in. */
export function fillPath(template: CallTemplate, values: TemplateValues): string {
  return template.segments.map((parts) => fill(parts, values)).join("/");
}

/** The query's parameters with their fields filled in. A field in a name cannot repeat another name, or one in `added`. */
export function fillParameters(template: CallTemplate, values: TemplateValues, added: string[]): string[] {
  const filled = template.parameters.map(({ name, rest }) => fill(name, values) + fill(rest, values));
  template.parameters.forEach(({ name }, index) => {
    const field = name.find(isField);
    if (field)
      refuseOverride(parameterNames(filled.toSpliced(index, 1, ...added)), decodeName(filled[index] as string), field);
  });
  return filled;
}

/** The names of `name=value` parameters, in the form that `refuseOverride` takes. */
export function parameterNames(parameters: string[]): Set<string> {
  return new Set(parameters.map((parameter) => foldName(decodeName(parameter))));
}

/** Refuses a name that a target could take for one of the `fixed` ones. */
export function refuseOverride(fixed: Set<string>, name: string, path: readonly PropertyKey[]): void {
  if (fixed.has(foldName(name)))
    throw new Invalid("is a parameter that the policy sets for this call; leave it out", path);
}

function decodeName(parameter: string): string {
  return new URLSearchParams(parameter).keys().next().value ?? "";
}

/** Targets variously ignore case, nest at brackets, and read a dot or a space as "_". */
function foldName(name: string): string {
  const root = /[^[\]\0]+/.exec(name)?.[0] ?? "";
  return root.trim().toUpperCase().replace(/[ .]/g, "_");
}

/** Needs no check for dot segments: each value adds a character that is not a dot, or three dots. */
function fill(parts: Parts, values: TemplateValues): string {
  let text = "";
  for (const part of parts) text += isField(part) ? encodeField(part, values) : part;
  return text;
}

function encodeField(field: Field, values: TemplateValues): string {
  let value = field[0] === "payload" ? values.payload : values.result;
  for (const step of field.slice(1)) {
    if (value instanceof Map) value = value.get(step);
    else value = Array.isArray(value) ? value[Number(step)] : undefined;
  }
  if (value === undefined) throw new Invalid("is required, because it is part of the URL", field);
  const text = scalarText(value);
  if (text === null) throw new Invalid("must be a string, a number or a boolean, because it is part of the URL", field);
  if (/^\.{0,2}$/.test(text)) throw new Invalid('must not be empty, "." or "..", because it is part of the URL', field);
  if (text.length > MAX_URL_LENGTH) throw new Invalid(URL_TOO_LONG, field);
  return percentEncode(text, field);
}
