import { type Exact, ExactNumber, shorten, stringifyExact } from "./json";

/** Where targets put the description of an error, the most specific first. */
const ERROR_KEYS = ["errors", "error", "description", "message"];
const QUOTED_LENGTH = 300;

function isEmpty(value: Exact | undefined): boolean {
  if (value instanceof ExactNumber) return Number(value.text) === 0;
  if (value instanceof Map) return value.size === 0;
  return Array.isArray(value) ? value.length === 0 : !value;
}

/** Whether a body says that the call went wrong: it has `ok: false`, or `errors` that is true or not empty. */
export function reportsError(body: Exact | undefined): boolean {
  return body instanceof Map && (body.get("ok") === false || !isEmpty(body.get("errors")));
}

/** The part of a body that describes its error, or else the start of the body, for quoting in a message. */
export function quoteError(body: Exact): string {
  const members = body instanceof Map ? ERROR_KEYS.map((key) => body.get(key)) : [];
  const error = members.find((member) => typeof member !== "boolean" && !isEmpty(member)) ?? body;
  return shorten(typeof error === "string" ? `"${error}"` : stringifyExact(error), QUOTED_LENGTH);
}
