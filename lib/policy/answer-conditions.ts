import { z } from "zod";
import { Invalid } from "@/lib/calls/invalid";
import type { ConditionCompiler } from "./conditions";
import { reading } from "./fields";
import type { AnswerConditions, Condition } from "./policy";

const ANSWER_VARIABLES = ["status", "headers", "body"];

/** A condition or `false`, as it is written. */
export const writtenCondition = z.unknown().meta({ anyOf: [{ type: "string" }, { const: false }] });

/** The keys `refusedWhen` and `retryWhen` of a connector or an action. */
export function answerConditionKeys(
  compileCondition: ConditionCompiler,
): Record<keyof AnswerConditions, z.ZodOptional<z.ZodType<Condition>>> {
  const read = (value: unknown): Condition => {
    if (typeof value !== "string" && value !== false) throw new Invalid("must be a condition, or false");
    return compileCondition(String(value), ANSWER_VARIABLES);
  };
  const condition = writtenCondition.transform(reading(read)).optional();
  return { refusedWhen: condition, retryWhen: condition };
}
