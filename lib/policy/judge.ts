import { faultText } from "@/lib/calls/invalid";
import { shorten } from "@/lib/model/json";
import { DAY } from "@/lib/model/time";
import type { Call } from "@/lib/model/types/call";
import type { Need, Verdict } from "@/lib/model/types/verdict";
import type { Condition, Policy, Rule, Scope, Subject } from "./policy";
import { RequestVariables } from "./variables";

const DEFAULT_EXPIRY_MS = DAY;

interface Match {
  rule: Rule;
  /** Set when the rule counts only because its condition failed. */
  error: string | null;
  /** The shortest among all matching rules of this effect, so that their order does not matter. */
  expireAfterMs: number | null;
  needs: Need[];
}

/** What the policy says about a request: first the key's scope, then the payload, the rules and the cost. Never throws. */
export function judge(policy: Policy, subject: Subject, scope?: Scope): Verdict {
  if (scope && !scope.covers(subject.action)) {
    return refusal(
      "out_of_scope",
      `The action "${subject.action}" is not in the key's scope: ${scope.actions.join(", ")}`,
    );
  }
  const action = policy.action(subject.action);
  const { tool } = subject;
  if (tool && "fault" in tool) return refusal("invalid_payload", tool.fault);
  let call: Call | null = null;
  let fault: string | null;
  try {
    fault = action.schema?.(subject.payload, "payload") ?? null;
    if (tool?.inputSchema) fault ??= policy.toolSchema(tool.inputSchema)(subject.payload, "payload");
    if (fault === null && action.render) call = action.render(subject.payload, tool);
  } catch (error) {
    fault = faultText(error);
  }

  const variables = new RequestVariables(subject, call);
  // An invalid payload gives no call, so a condition on the call has nothing to say about it.
  if (scope?.condition && (fault === null || !scope.condition.readsCall)) {
    const answer = scope.condition.test(variables);
    if (answer !== true) return unmetCondition(scope.condition, answer);
  }
  if (fault !== null) return refusal("invalid_payload", fault);

  const match = findMatch(policy.rulesFor(subject.agent, subject.action, variables), variables);
  const stated = shortest(shortest(policy.expireAfterMs, action.expireAfterMs), match?.expireAfterMs ?? null);
  const readOnly = typeof action.readOnly === "boolean" ? action.readOnly : action.readOnly.test(variables) === true;
  const cost = action.cost?.unitsFor(variables) ?? null;
  const verdict: Verdict = {
    effect: match?.rule.effect ?? policy.defaultEffect,
    code: match ? "rule" : "default",
    rule: match?.rule.id ?? null,
    detail: match?.error ?? null,
    call,
    readOnly,
    idempotent: action.idempotent,
    cost: typeof cost === "string" ? null : cost,
    poll: action.poll && readOnly,
    expireAfterMs: stated === Infinity ? null : (stated ?? DEFAULT_EXPIRY_MS),
    needs: match?.needs ?? [],
  };
  if (typeof cost !== "string" || verdict.effect === "block") return verdict;
  return { ...verdict, effect: "block", code: "limit", rule: null, detail: shorten(cost) };
}

function findMatch(rules: Rule[], variables: RequestVariables): Match | null {
  let match: Match | null = null;
  for (const rule of rules) {
    if (match && rule.effect !== match.rule.effect) break;
    if (match?.error === null && rule.expireAfterMs === null && rule.need === null) continue;
    const answer = rule.condition?.test(variables) ?? true;
    if (answer === false || (answer !== true && rule.effect === "allow")) continue;

    const error = answer === true ? null : shorten(`The condition failed, which counts as a match: ${answer}`);
    if (match === null) match = { rule, error, expireAfterMs: null, needs: [] };
    else if (error === null && (match.error !== null || (rule.need && !match.rule.need)))
      Object.assign(match, { rule, error });
    match.expireAfterMs = shortest(match.expireAfterMs, rule.expireAfterMs);
    if (rule.need) match.needs.push(rule.need);
  }
  return match;
}

function shortest(one: number | null, other: number | null): number | null {
  return one === null || other === null ? (one ?? other) : Math.min(one, other);
}

function unmetCondition({ source }: Condition, answer: false | string): Verdict {
  const outcome = answer === false ? "is false for this request" : `failed: ${answer}`;
  return refusal("out_of_scope", `The condition of the key's scope (${shorten(source, 250)}) ${outcome}`);
}

export function refusal(code: "out_of_scope" | "invalid_payload", detail: string): Verdict {
  return {
    effect: "block",
    code,
    rule: null,
    detail: shorten(detail),
    call: null,
    readOnly: false,
    idempotent: false,
    cost: null,
    poll: false,
    expireAfterMs: null,
    needs: [],
  };
}

const DECIDERS = { rule: "rule", default: "default", invalid_payload: "schema", out_of_scope: "scope", limit: "cost" };

/** The deciding rule's id, or the name of what decided in a rule's place. */
export function deciderOf({ rule, code }: Pick<Verdict, "rule" | "code">): string {
  return rule ?? DECIDERS[code];
}
