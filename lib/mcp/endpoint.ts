import type { IncomingMessage, ServerResponse } from "node:http";
import * as z from "zod";
import type { Capacity } from "@/lib/api/capacity";
import { waitQuery } from "@/lib/api/route";
import type { Visit } from "@/lib/api/visit";
import { bearerOf, sendJson, sendProblem } from "@/lib/api/wire";
import { parseInput } from "@/lib/model/input";
import { type Exact, type ExactObject, parseExact, stringifyExact } from "@/lib/model/json";
import { requireAgent } from "@/lib/model/permissions";
import { Problem, problemOf } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { listTools } from "@/lib/operations/tools/list";
import type { Gate } from "@/lib/records/gate";
import { callTool } from "./call";
import { readMessage } from "./message";
import { negotiate } from "./protocol";
import { exactly } from "./results";
import { resultFor, toolFor } from "./revisions";

/** Well inside the minute after which clients give up, with room for a slow proxy. */
const WAIT_SECONDS = 40;

/** A message is as much work as this many calls of the API. */
const MESSAGE_WEIGHT = 8;

const query = z.strictObject({ wait: waitQuery.shape.wait.unwrap().default(WAIT_SECONDS) });

async function admitted(gate: Gate, incoming: IncomingMessage): Promise<Actor> {
  const { headers, method } = incoming;
  if (headers.origin !== undefined && headers.origin !== gate.publicUrl) {
    throw new Problem("forbidden", "Pages of another origin may not call /mcp.");
  }
  const actor = await authenticate(gate, bearerOf(incoming));
  requireAgent(actor);
  if (method !== "POST")
    throw new Problem("method_not_allowed", "/mcp takes only POST: it has no sessions or streams.");
  return actor;
}

async function toolList(gate: Gate, actor: Actor, legacy: boolean): Promise<ExactObject> {
  const { tools, down } = await listTools(gate, actor);
  const result = exactly(down.length > 0 ? { _meta: { "holdpoint/down": down } } : {});
  return result.set(
    "tools",
    tools.map((tool) => toolFor(tool, legacy)),
  );
}

/** Puts a result into the SDK's empty one, which has what the revision asks for. */
function fill(frame: ExactObject, result: ExactObject): ExactObject {
  const [ours, theirs] = [frame.get("_meta"), result.get("_meta")];
  const filled = new Map([...frame, ...result]);
  return ours instanceof Map && theirs instanceof Map ? filled.set("_meta", new Map([...theirs, ...ours])) : filled;
}

async function serve(gate: Gate, actor: Actor, visit: Visit, outgoing: ServerResponse): Promise<void> {
  const incoming = outgoing.req;
  const { wait } = parseInput(query, Object.fromEntries(new URLSearchParams(/\?.*/.exec(incoming.url ?? "")?.[0])));
  const sent = await visit.read();
  await visit.work(MESSAGE_WEIGHT);
  const { message, body, large } = await readMessage(gate, sent);
  const { status, text, legacy } = await negotiate(incoming, body);
  const method = message.get("method");
  const onTools = status === 200 && (method === "tools/call" || method === "tools/list");
  const frame = onTools ? (parseExact(text) as ExactObject).get("result") : undefined;
  if (!(frame instanceof Map)) return sendJson(outgoing, status, text);

  let result: ExactObject;
  if (method === "tools/list") result = await toolList(gate, actor, legacy);
  else {
    const params = message.get("params") as ExactObject;
    const run = incoming.headers["holdpoint-run"] as string | undefined;
    result = resultFor(
      await callTool({ gate, actor, params, large, run, caller: visit.caller(wait * SECOND) }),
      legacy,
    );
  }
  const id = stringifyExact(message.get("id") as Exact);
  sendJson(outgoing, 200, `{"jsonrpc":"2.0","id":${id},"result":${stringifyExact(fill(frame, result))}}`);
}

/** `/mcp`. Never rejects. */
export async function serveMcp(
  gate: Gate,
  capacity: Capacity,
  report: (error: unknown) => void,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  try {
    const actor = await admitted(gate, incoming);
    const visit = capacity.visit(actor, outgoing);
    await serve(gate, actor, visit, outgoing).finally(() => visit.end());
  } catch (error) {
    const problem = problemOf(error, report);
    if (problem.code === "method_not_allowed") outgoing.setHeader("allow", "POST");
    sendProblem(outgoing, problem);
  }
}
