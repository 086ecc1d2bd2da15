import { isDeepStrictEqual } from "node:util";
import { roundedNumbers } from "../../numbers";
import type { GateRequest } from "../../types";
import type { ToolCall } from "./event";
import { HOSTS, type Host, type HostName } from "./hosts";

type Input = Record<string, unknown>;

/** Hosts cut a hook's words off at about 10,000 characters. */
const MAX_QUOTED = 8_000;

/** Both are JSON. The order of keys does not count, and digits that a `number` would lose do. */
export function isSameInput(one: string, other: string): boolean {
  const valuesOf = (json: string): unknown => [JSON.parse(json), roundedNumbers(json).sort()];
  return isDeepStrictEqual(valuesOf(one), valuesOf(other));
}

/** The edit as the host must be given it. Undefined where any part of the original might run. */
export function inputFor(hostName: HostName, call: ToolCall, edit: string): Input | undefined {
  const { replacing }: Host = HOSTS[hostName];
  if (!replacing || !call.isReplaceable || roundedNumbers(edit).length > 0) return undefined;
  const [original, edited]: [Input, Input] = [JSON.parse(call.payload), JSON.parse(edit)];
  // A host that merges the two would keep a field that the reviewer removed.
  if (Object.keys(original).some((key) => !Object.hasOwn(edited, key))) return undefined;
  const changed = Object.keys(edited).filter((key) => !isDeepStrictEqual(original[key], edited[key]));
  if (replacing.commandOnly?.includes(call.action)) {
    if (typeof edited.command !== "string" || changed.some((key) => key !== "command")) return undefined;
  }
  // In the order that a merge gives, by which the result finds its claim where calls have no id.
  return { ...original, ...edited };
}

function quoted(edit: string): string {
  return edit.length > MAX_QUOTED ? `${edit.slice(0, MAX_QUOTED)}… (cut off)` : edit;
}

/** For a host that cannot be handed the edit. The request stays approved, and the repeated call joins it. */
export function askToRepeat({ action }: ToolCall, { url, decisions }: GateRequest, edit: string): string {
  const note = decisions.at(-1)?.note;
  const next =
    edit.length > MAX_QUOTED
      ? "It is too long to be given here in full. Ask the user for it, who finds it at the link. It begins:"
      : `Call ${action} again with exactly this input, which is approved already:`;
  return [
    `Holdpoint: not run. A reviewer edited this call on purpose, so do not repeat your original. ${next}`,
    quoted(edit),
    ...(note ? [`The reviewer's note: ${note}`] : []),
    url,
  ].join("\n");
}

export function ranInstead(edit: string): string {
  return `Holdpoint: a reviewer edited this call on purpose, so do not repeat your original. It ran with this input instead: ${quoted(edit)}`;
}

export const EDIT_IGNORED =
  "Holdpoint handed the host a reviewer's edit, but the host reports another input. That one may have run instead.";
