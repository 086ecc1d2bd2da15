import { parseBody, parsePayload } from "@/lib/model/input";
import { type Exact, JsonText, parseExact, stringifyExact } from "@/lib/model/json";
import { type Chore, doChore, LARGE_TEXT } from "./apart";
import type { Gate } from "./gate";

export const SPLIT_BODY: Chore<{ body: string }, [name: string, json: string][]> = {
  name: "splitBody",
  run: (_, { body }) => Object.entries(parseBody(body)).map(([name, value]) => [name, stringifyExact(value)]),
};

export const CHECK_PAYLOAD: Chore<{ text: string }, string> = {
  name: "checkPayload",
  run: (_, { text }) => stringifyExact(parsePayload(text)),
};

/** The fields of a JSON body. A large object or list stays text, which only chores read. */
export async function readFields(gate: Gate, body: string): Promise<Record<string, Exact | JsonText>> {
  if (body.length <= LARGE_TEXT) return parseBody(body);
  const fields = await doChore(gate, await gate.config.current(), SPLIT_BODY, { body }, body.length);
  const read = (json: string): Exact | JsonText => {
    if (json.startsWith('"')) return JSON.parse(json);
    return json.length > LARGE_TEXT && /^[[{]/.test(json) ? new JsonText(json) : parseExact(json);
  };
  return Object.fromEntries(fields.map(([name, json]) => [name, read(json)]));
}

/** A payload that a person has written. */
export async function readPayload(gate: Gate, text: string): Promise<JsonText> {
  return new JsonText(await doChore(gate, await gate.config.current(), CHECK_PAYLOAD, { text }, text.length));
}
