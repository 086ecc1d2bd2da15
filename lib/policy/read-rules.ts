import type { ConditionCompiler } from "./conditions";
import { choice, expiry, patterns, reading, section, text } from "./fields";
import type { IdReader } from "./ids";
import type { Rule } from "./policy";
import type { Source } from "./source";
import { REQUEST_VARIABLES } from "./variables";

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
    return {
      id: rule.id,
      description: rule.description ?? null,
      when: rule.when?.source ?? null,
      condition: rule.when ?? null,
      actions: rule.action ?? ["*"],
      agents: rule.agent ?? ["*"],
      effect: rule.effect,
      expireAfterMs: rule.expireAfter ?? null,
    };
  });
}

export function ruleShape(readId: IdReader, compileCondition: ConditionCompiler) {
  return section(
    {
      id: readId("rule"),
      action: patterns.optional(),
      effect: choice(["allow", "hold", "block"]),
      agent: patterns.optional(),
      when: text.transform(reading((when) => compileCondition(when, REQUEST_VARIABLES))).optional(),
      description: text.optional(),
      expireAfter: expiry.optional(),
    },
    ["approvals"],
  );
}
