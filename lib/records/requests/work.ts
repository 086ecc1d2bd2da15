import { type ExactNumber, type ExactObject, parseExact, stringifyExact } from "@/lib/model/json";
import type { Call } from "@/lib/model/types/call";
import type { ActionSpec } from "@/lib/policy/policy";
import type { Config } from "@/lib/records/config";
import type { Loaded } from "./load";

/** A request that this node holds under a lease: to send its call or, if `verifyUntil` is set, to read it back. */
export interface Work {
  request: Loaded;
  /** These are as they were when the work was taken. */
  config: Config;
  action: ActionSpec;
  /** In place of the request's id. */
  idempotencyKey?: string;
}

export function workOn(request: Loaded, config: Config): Work {
  return { request, config, action: config.policy.action(request.row.action) };
}

/** Room for one call in a connector's lane. Call it exactly once: with the work to do, or without to give it back. */
export type Slot = (work?: Work) => void;

/** Stores what came of some work. It is apart from the work because it can be repeated, and the work cannot. */
export type Recording = () => Promise<unknown>;

/** The part of a result that the action's `resultSchema` describes. */
export function checkedPart({ type }: Pick<Call, "type">, result: string): string {
  if (type === "mcp") return stringifyExact((parseExact(result) as ExactObject).get("structuredContent") ?? null);
  return type === "http" ? answerOf(result).bodyText : result;
}

/** Takes an HTTP call's result apart. */
export function answerOf(result: string): { status: number; bodyText: string } {
  const answer = parseExact(result) as ExactObject;
  return {
    status: Number((answer.get("status") as ExactNumber).text),
    bodyText: stringifyExact(answer.get("body") ?? null),
  };
}
