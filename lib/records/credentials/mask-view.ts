import { Problem } from "@/lib/model/problem";
import type { Credential } from "@/lib/model/types/credential";
import type { Gate } from "@/lib/records/gate";
import { createMasker } from "./masker";

/**
 * Fields of views that hold no content. Names identify things, and a mask in one could hide which action runs. An
 * audit entry's `data` is hashed. The last five are the credentials that Holdpoint issues to the reader.
 */
const NOT_CONTENTS = new Set([
  ...["agent", "action", "actions", "run", "data"],
  ...["key", "token", "link", "session", "pingUrl"],
]);

/** No credential can be recognised in a shorter text. */
const MIN_LENGTH = 8;

type Container = Record<string, unknown>;

/** A single value of a payload comes with its path, and only its name may show that it is a password or a recipient. */
function nameOfValue({ path, pointer }: Container, field: string): string {
  const location = field === "value" ? (path ?? pointer) : undefined;
  return typeof location === "string" ? `{"${/[^/"\\]{1,64}$/.exec(location)?.[0] ?? ""}":` : "";
}

/** Copies plain data, and notes where the copy has texts. */
function copy(value: unknown, texts: [Container, string][]): unknown {
  const isList = Array.isArray(value);
  if (!isList && (value as object | undefined)?.constructor !== Object) return value;
  const container = (isList ? [...value] : { ...(value as object) }) as Container;
  for (const [field, member] of Object.entries(container)) {
    if (NOT_CONTENTS.has(field) && (typeof member === "string" || field === "data" || field === "actions")) continue;
    if (typeof member !== "string") container[field] = copy(member, texts);
    else if (member.length >= MIN_LENGTH || field === "value") texts.push([container, field]);
  }
  return container;
}

/**
 * An operation's answer as a person may read it. Every answer to a page and to a person's API call passes through
 * here, so whatever any version has stored is covered. `onMasked` hears of each credential.
 */
export async function maskView<View>(gate: Gate, view: View, onMasked?: (found: Credential) => void): Promise<View> {
  const texts: [Container, string][] = [];
  const masked = copy(view, texts) as View;
  const mask = createMasker(gate);
  for (const [container, field] of texts) {
    const name = nameOfValue(container, field);
    const { text, credentials } = await mask(name + container[field]);
    container[field] = name === "" ? text : text.slice(text.indexOf('":') + 2);
    if (onMasked) credentials.forEach(onMasked);
  }
  return masked;
}

/** A refusal can quote a content, as when a rule's condition fails on one. Any other error is returned as it is. */
export async function maskRefusal(gate: Gate, error: unknown): Promise<unknown> {
  if (!(error instanceof Problem) || error.toJSON().status >= 500) return error;
  const { message, extras } = await maskView(gate, { message: error.message, extras: error.extras });
  return new Problem(error.code, message, extras);
}
