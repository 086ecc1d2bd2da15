import { type Exact, type ExactObject, JsonText, MAX_DEPTH, parseExact, stringifyExact } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { type Chore, doChore, LARGE_TEXT } from "@/lib/records/apart";
import type { Gate } from "@/lib/records/gate";

export interface Message {
  message: ExactObject;
  /** What the SDK gets to see. */
  body: string;
  /** Large arguments, for which `message` and `body` have an empty object. */
  large?: JsonText;
}

function parseMessage(body: string): ExactObject {
  // Arguments lie one level deeper than a payload does.
  const message: Exact = parseExact(body, MAX_DEPTH + 1);
  if (message instanceof Map) return message;
  throw new Problem("invalid_input", "The body must be one JSON-RPC message.");
}

export const CUT_ARGUMENTS: Chore<{ body: string }, { body: string; cut?: string }> = {
  name: "cutArguments",
  run(_, { body }) {
    const message = parseMessage(body);
    const params = message.get("params");
    if (!(params instanceof Map)) return { body };
    const given = params.get("arguments");
    if (!(given instanceof Map)) return { body };
    params.set("arguments", new Map());
    return { body: stringifyExact(message), cut: stringifyExact(given) };
  },
};

export async function readMessage(gate: Gate, sent: string): Promise<Message> {
  if (sent.length <= LARGE_TEXT) return { message: parseMessage(sent), body: sent };
  const { body, cut } = await doChore(gate, await gate.config.current(), CUT_ARGUMENTS, { body: sent }, sent.length);
  return { message: parseMessage(body), body, large: cut === undefined ? undefined : new JsonText(cut) };
}
