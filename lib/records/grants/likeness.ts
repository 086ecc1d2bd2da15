import { fieldsOf, patternOf } from "@/lib/guards/similar";
import { type Exact, pointerTo } from "@/lib/model/json";
import { isStrict } from "@/lib/model/quorum";
import { sha256, shortHash } from "@/lib/model/secrets";
import type { Call } from "@/lib/model/types/call";
import type { GrantTerms } from "@/lib/model/types/grant";
import type { Verdict } from "@/lib/model/types/verdict";
import type { Policy, Subject } from "@/lib/policy/policy";
import { RequestVariables } from "@/lib/policy/variables";

/** A choice of free fields, and until when some grant has it. */
export interface Shape {
  free: string[];
  until: number;
}

/** What a submission of one agent is compared with. Plain data, so that it can cross a thread. */
export interface Comparison {
  /** By action, in lower case. */
  shapes: Map<string, Shape[]>;
  /** It is the request that a grant is to be made from. */
  isSource?: boolean;
}

/** A hold rule that matches. `mark` changes with its condition, and with whether that only failed. */
export interface Hold {
  rule: string;
  mark: string;
}

/** All that decides whether a grant covers a request, as far as it is known before the lock. */
export interface Likeness {
  /** One for each shape that fits. A grant covers the request only if its own key is among them. */
  keys: string[];
  holds: Hold[];
  described?: Pick<GrantTerms, "fields" | "moreFields">;
}

/** Changes when the action's calls would go elsewhere, or under other credentials. */
export function targetOf(policy: Policy, action: string): string {
  const { connector, template } = policy.action(action);
  const { timeoutMs: _, concurrency: __, ...place } = connector ?? {};
  return shortHash(JSON.stringify([place, template]));
}

/** Every hold rule that matches, where a verdict names only the first. */
export function holdsOn(policy: Policy, subject: Subject, call: Call | null): Hold[] {
  const variables = new RequestVariables(subject, call);
  return policy.rulesFor(subject.agent, subject.action, variables).flatMap(({ id, effect, when, condition }) => {
    const answer = effect === "hold" && (condition?.test(variables) ?? true);
    return answer === false ? [] : { rule: id, mark: shortHash(JSON.stringify([id, when, answer === true])) };
  });
}

/** Null where no grant could cover the request. */
export function likenessOf(
  policy: Policy,
  subject: Subject,
  { effect, needs, call }: Verdict,
  { shapes, isSource }: Comparison,
): Likeness | null {
  if (effect === "block" || (effect === "allow" && !isSource) || needs.some(isStrict)) return null;
  const { agent, payload, context, now } = subject;
  const action = subject.action.toLowerCase();
  const open = shapes.get(action)?.filter(({ until }) => until > now) ?? [];
  if (open.length === 0) return null;
  const parts = new Map<string, Exact>([["payload", payload]]);
  if (context) parts.set("context", context);
  const start = JSON.stringify([agent, action, targetOf(policy, action)]);
  const keys = open.flatMap(({ free }) => {
    const pattern = patternOf(parts, free);
    return pattern === null ? [] : sha256(start + pattern);
  });
  if (keys.length === 0 && !isSource) return null;
  const holds = holdsOn(policy, subject, call);
  if (!isSource) return { keys, holds };
  return { keys, holds, described: fieldsOf(parts, policy.action(action).template?.fields.map(pointerTo) ?? []) };
}
