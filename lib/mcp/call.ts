import * as z from "zod";
import { STATUS_TOOL } from "@/lib/calls/tool-names";
import { parseInput, runName } from "@/lib/model/input";
import { type Exact, type ExactObject, type JsonText, jsonOf, stringifyExact } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { isUnderWay } from "@/lib/model/status";
import { SECOND } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { getRequest } from "@/lib/operations/requests/get";
import { submitRequest } from "@/lib/operations/requests/submit";
import { resolveTool } from "@/lib/operations/tools/resolve";
import type { Gate } from "@/lib/records/gate";
import type { Caller } from "@/lib/records/requests/answer";
import { errorResult, toolResult } from "./results";

export interface ToolCall {
  gate: Gate;
  actor: Actor;
  params: ExactObject;
  /** The arguments, if they are too large to be among `params`. */
  large?: JsonText;
  /** From the header; `_meta` overrides it. */
  run: string | undefined;
  /** Its `waitMs` is how long a call may wait for a person. */
  caller: Caller;
}

/** Clients give up after a minute. */
const RUNNING_WAIT_MS = 50 * SECOND;

const ownMeta = z.strictObject({
  "holdpoint/run": runName.optional(),
  "holdpoint/reason": z.string().optional(),
  "holdpoint/dryRun": z.boolean().optional(),
});

const statusArguments = z.strictObject({ id: z.string() });

/** Whatever comes before the waiting, such as starting an upstream, is taken off it. */
function until(caller: Caller, deadline: number): Caller {
  return {
    ...caller,
    get waitMs() {
      return deadline - performance.now();
    },
  };
}

async function submit(
  { gate, actor, params, large, run }: ToolCall,
  payload: Exact,
  caller: Caller,
): Promise<[RequestView, joined: boolean]> {
  const meta = [...((params.get("_meta") as ExactObject | undefined) ?? [])];
  const own = parseInput(ownMeta, Object.fromEntries(meta.filter(([key]) => key.startsWith("holdpoint/"))));
  const fields = new Map<string, Exact>([
    ["action", await resolveTool(gate, actor, { name: params.get("name") as string })],
    ["run", own["holdpoint/run"] ?? run ?? null],
    ["reason", own["holdpoint/reason"] ?? null],
    ["dryRun", own["holdpoint/dryRun"] ?? null],
    ["join", true],
  ]);
  const body = `${stringifyExact(fields).slice(0, -1)},"payload":${jsonOf(large ?? payload)}}`;
  const { request, how } = await submitRequest(gate, actor, { body }, caller);
  return [request, how === "joined"];
}

/** Answers a `tools/call` that the SDK has found well formed. A fault that a model can mend becomes a tool result. */
export async function callTool(call: ToolCall): Promise<ExactObject> {
  const { gate, actor, params } = call;
  const startedAt = performance.now();
  const caller = until(call.caller, startedAt + call.caller.waitMs);
  const payload = (params.get("arguments") as ExactObject | undefined) ?? new Map();
  let request: RequestView;
  let joined = false;
  try {
    if (params.get("name") !== STATUS_TOOL) [request, joined] = await submit(call, payload, caller);
    else request = await getRequest(gate, actor, parseInput(statusArguments, Object.fromEntries(payload)), caller);
  } catch (error) {
    if (!(error instanceof Problem) || !["invalid_input", "not_found"].includes(error.code)) throw error;
    return errorResult(params.get("name") === STATUS_TOOL ? error.message : `Not run. ${error.message}`);
  }
  if (isUnderWay(request)) request = await getRequest(gate, actor, request, until(caller, startedAt + RUNNING_WAIT_MS));
  return toolResult(request, joined);
}
