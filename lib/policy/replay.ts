import { isDeepStrictEqual } from "node:util";
import { type ExactObject, parseExact } from "@/lib/model/json";
import type { Call } from "@/lib/model/types/call";
import type { ChangeKind, Said } from "@/lib/model/types/policy";
import type { Verdict } from "@/lib/model/types/verdict";
import { deciderOf } from "./judge";
import type { Subject } from "./policy";

/** A stored request, as the agent sent it. Plain data. */
export interface Past {
  id: string;
  agent: string;
  action: string;
  run: string;
  at: number;
  /** Who decided on it. */
  people: string[];
  /** Null if nobody did. `strict`: approved, where several or named people had to. */
  outcome: "approved" | "rejected" | "edited" | "strict" | null;
  /** JSON texts; null if they were not read. */
  contents: { payload: string; context?: string; reason?: string; call?: string } | null;
}

export interface Comparison {
  kind: ChangeKind | null;
  from: Said;
  to: Said;
}

const STRENGTH = { allow: 0, hold: 1, block: 2 };

/** As of the time when it arrived, and with the upstream's tool as it was then. */
export function subjectOf({ agent, action, run, at }: Past, contents: NonNullable<Past["contents"]>): Subject {
  const call: Call | null = JSON.parse(contents.call ?? "null");
  return {
    agent,
    action,
    run,
    payload: parseExact(contents.payload) as ExactObject,
    context: parseExact(contents.context ?? "null") as ExactObject | null,
    reason: JSON.parse(contents.reason ?? "null"),
    tool: call?.type === "mcp" ? { name: call.tool, annotations: call.annotations } : undefined,
    now: at,
  };
}

export function saidBy(verdict: Verdict): Said {
  return { effect: verdict.effect, rule: deciderOf(verdict) };
}

function kindOf(outcome: Past["outcome"], before: Verdict, after: Verdict): ChangeKind | null {
  const step = STRENGTH[after.effect] - STRENGTH[before.effect];
  if (step > 0) return "stricter";
  if (step < 0)
    return after.effect === "allow" && (outcome === "rejected" || outcome === "edited") ? outcome : "looser";
  if (after.effect === "block") return null;
  if (!isDeepStrictEqual(before.call, after.call)) return "call";
  const people = ({ needs }: Verdict): string[] => needs.map(({ rule, ...need }) => JSON.stringify(need)).sort();
  return isDeepStrictEqual(people(before), people(after)) ? null : "people";
}

export function compare(outcome: Past["outcome"], before: Verdict, after: Verdict): Comparison {
  return { kind: kindOf(outcome, before, after), from: saidBy(before), to: saidBy(after) };
}
