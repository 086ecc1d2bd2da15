import { type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { CodeFault } from "@/components/code/editor";
import { type Rebased, rebase } from "./rebase";
import { badNumbers, countValues, type Group, readValues, writeValues } from "./values";

/** More fields than this make a page that nobody can type in. */
const MAX_FIELDS = 300;

/** What a person has typed, in the mode that they type in. */
export type Draft = { mode: "fields"; values: Group } | { mode: "json"; text: string };

/** A draft in the other mode or as a payload, or why it cannot be one yet. */
export type Converted<Value> = { value: Value } | { fault: string };

export function draftOf(payload: string): Draft {
  const values = readValues(payload);
  if (values && countValues(values) <= MAX_FIELDS) return { mode: "fields", values };
  return { mode: "json", text: values ? writeValues(values, "") : payload };
}

/** The first fault only, since the others mostly follow from it. */
export function faultsIn(text: string): CodeFault[] {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  return errors.slice(0, 1).map(({ error, offset }) => {
    const lines = text.slice(0, offset).split("\n");
    const message = printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, message: `${message}.` };
  });
}

function valuesOf(draft: Draft): Converted<Group> {
  if (draft.mode === "fields") {
    const bad = badNumbers(draft.values);
    return bad.length > 0 ? { fault: `Not a number: ${bad.join(", ")}.` } : { value: draft.values };
  }
  const value = readValues(draft.text);
  if (value) return { value };
  const [fault] = faultsIn(draft.text);
  return { fault: fault ? `Not valid JSON in line ${fault.line}. ${fault.message}` : "A payload is an object: {…}." };
}

export function payloadOf(draft: Draft): Converted<string> {
  const read = valuesOf(draft);
  return "value" in read ? { value: writeValues(read.value) } : read;
}

export function inOtherMode(draft: Draft): Converted<Draft> {
  const read = valuesOf(draft);
  if (!("value" in read)) return read;
  if (draft.mode === "fields") return { value: { mode: "json", text: writeValues(read.value, "") } };
  if (countValues(read.value) <= MAX_FIELDS) return { value: { mode: "fields", values: read.value } };
  return { fault: `A payload with more than ${MAX_FIELDS} values is edited as JSON.` };
}

/** The draft, which began at the payload `base`, on top of the payload `current`. Null if one of them is unreadable. */
export function rebaseDraft(draft: Draft, base: string, current: string): (Rebased & { draft: Draft }) | null {
  const [mine, before, theirs] = [valuesOf(draft), readValues(base), readValues(current)];
  if (!("value" in mine && before && theirs)) return null;
  const rebased = rebase(before, mine.value, theirs);
  const { values } = rebased;
  return {
    ...rebased,
    draft: draft.mode === "json" ? { mode: "json", text: writeValues(values, "") } : { mode: "fields", values },
  };
}

export function isDraftOf(draft: Draft, payload: string): boolean {
  const [typed, stored] = [payloadOf(draft), readValues(payload)];
  return "value" in typed && stored !== null && typed.value === writeValues(stored);
}
