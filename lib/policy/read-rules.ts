import { z } from "zod";
import { Invalid } from "@/lib/calls/invalid";
import { email } from "@/lib/model/input";
import type { ConditionCompiler } from "./conditions";
import { choice, count, duration, expiry, oneOrMore, patterns, reading, section, text } from "./fields";
import type { IdReader } from "./ids";
import type { Rule } from "./policy";
import type { Source } from "./source";
import { REQUEST_VARIABLES } from "./variables";

const MAX_APPROVALS = 20;

function readAddress(value: unknown, path: PropertyKey[]): string {
  const { data } = email.safeParse(value);
  if (data === undefined) throw new Invalid("must be one e-mail address; write several as a list", path);
  return data;
}

/** One e-mail address or a list of them, in lower case and each once. */
const people = z
  .unknown()
  .meta(oneOrMore())
  .transform(
    reading((value) => {
      const all = Array.isArray(value)
        ? value.map((item, index) => readAddress(item, [index]))
        : [readAddress(value, [])];
      if (all.length === 0) throw new Invalid("must not be an empty list, which would name nobody");
      return [...new Set(all)];
    }),
  );

export function readRules(
  source: Source,
  declared: unknown[],
  readId: IdReader,
  compileCondition: ConditionCompiler,
): Rule[] {
  const shape = ruleShape(readId, compileCondition);

  return declared.flatMap((value, index) => {
    const rule = source.read(shape, value, ["rules", index]);
    if (!rule) return [];
    if (rule.effect === "allow" && !rule.action) {
      source.fault(["rules", index, "action"], 'is required in an allow rule; write "*" to allow every action');
    }
    const { approvers, approvals = 1, escalate } = rule;
    for (const key of ["approvers", "approvals", "escalate"] as const) {
      if (rule[key] !== undefined && rule.effect !== "hold")
        source.fault(["rules", index, key], "goes only with effect: hold, since no person is asked otherwise");
    }
    if (approvers && approvals > approvers.length) {
      const named = approvers.length === 1 ? "1 person" : `${approvers.length} different people`;
      source.fault(["rules", index, "approvals"], `can never be met: approvers names only ${named}`);
    }
    const need = {
      rule: rule.id,
      approvals,
      approvers: approvers ?? null,
      escalate: escalate ? { afterMs: escalate.after, to: escalate.to } : null,
    };
    return {
      id: rule.id,
      description: rule.description ?? null,
      when: rule.when?.source ?? null,
      condition: rule.when ?? null,
      actions: rule.action ?? ["*"],
      agents: rule.agent ?? ["*"],
      effect: rule.effect,
      expireAfterMs: rule.expireAfter ?? null,
      need: approvers || approvals > 1 || escalate ? need : null,
    };
  });
}

/** The keys of one rule, also for the JSON Schema. Zod infers the type. */
export function ruleShape(readId: IdReader, compileCondition: ConditionCompiler) {
  return section({
    id: readId("rule"),
    action: patterns.optional(),
    effect: choice(["allow", "hold", "block"]),
    agent: patterns.optional(),
    when: text.transform(reading((when) => compileCondition(when, REQUEST_VARIABLES))).optional(),
    description: text.optional(),
    expireAfter: expiry.optional(),
    approvers: people.optional(),
    approvals: count(MAX_APPROVALS).optional(),
    escalate: section({ after: duration("3650d"), to: people }).optional(),
  });
}
