import { findAll, type Span } from "./span";

type Finder = (text: string) => Span[];

/** The query and the form of an HTTP call, which repeat its payload percent-encoded. */
const URL_OR_BODY = /"(?:url|body)":"[^"\s\\]*/g;
const PARAMETER = /["?&]([\w.~%-]{1,300})=([\w.~%-]{4,})/g;
const ASCII_ESCAPE = /%([0-7][\dA-F])/gi;

/** A field as a grant stores it: the last step of its pointer, and its value as JSON within a string. */
const GRANT_FIELD = /"pointer":"[^"\\]{0,300}\/([^"\\/]{1,300})","value":"((?:[^"\\]|\\.){1,1000})/g;

/** The credentials in a value as a payload would have it, counted from the value's start. */
function findAfter(start: string, value: string, end: string, find: Finder): Span[] {
  return find(start + value + end)
    .map((span) => ({ ...span, start: span.start - start.length, end: span.end - start.length }))
    .filter((span) => span.start >= 0);
}

function decode(text: string): string {
  return text.replace(ASCII_ESCAPE, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Turns positions in the decoded text, asked for in ascending order, into positions in `encoded`. */
function positionsIn(encoded: string): (position: number) => number {
  let [decoded, at] = [0, 0];
  return (position) => {
    for (; decoded < position; decoded++)
      at += encoded[at] === "%" && decode(encoded.slice(at, at + 3)).length === 1 ? 3 : 1;
    return at;
  };
}

function* findInParameters(text: string, find: Finder): Generator<Span> {
  for (const field of findAll(URL_OR_BODY, text)) {
    for (const { 0: whole, 1: path = "", 2: value = "", index } of findAll(PARAMETER, field[0])) {
      // Of `user[password]`, the last name counts.
      const name = decode(path).replace(/^.*\[|\]$/g, "");
      const offset = field.index + index + whole.length - value.length;
      const positionOf = positionsIn(value);
      for (const { start, end, kind } of findAfter(`{"${name}":"`, decode(value), '"}', find))
        yield { start: offset + positionOf(start), end: offset + positionOf(end), kind };
    }
  }
}

function* findInGrantFields(text: string, find: Finder): Generator<Span> {
  for (const { 0: whole, 1: name, 2: value = "", index } of findAll(GRANT_FIELD, text)) {
    const offset = index + whole.length - value.length;
    for (const { start, end, kind } of findAfter(`{\\"${name}\\":`, value, "}", find))
      yield { start: offset + start, end: offset + end, kind };
  }
}

/** Holdpoint copies a payload's fields into other shapes. What `find` recognises in the payload is found in those too. */
export function findInEncodedFields(text: string, find: Finder): Span[] {
  return [...findInParameters(text, find), ...findInGrantFields(text, find)];
}
