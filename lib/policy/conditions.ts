import { type CelResult, celType, isCelError, isCelUint, parse, plan } from "@bufbuild/cel";
import { hasSecretReference } from "@/lib/calls/credentials";
import { Invalid } from "@/lib/calls/invalid";
import { shorten } from "@/lib/model/json";
import { MAX_STEPS, Runtime } from "./cel-functions";
import { prepare } from "./cel-prepare";
import { cluesOf } from "./clues";
import type { Condition } from "./policy";

/** Compiles CEL that may read the given variables. Throws `Invalid`. */
export type ConditionCompiler = (source: string, variables: string[]) => Condition;

/** One compiler serves one policy, so that its compiled patterns go when the policy does. */
export function conditionCompiler(): ConditionCompiler {
  let runtime: Runtime | undefined;
  return (source, variables) => {
    runtime ??= new Runtime();
    return compile(source, variables, runtime);
  };
}

function compile(source: string, variables: string[], runtime: Runtime): Condition {
  if (hasSecretReference(source)) throw new Invalid("cannot read a secret");
  const expr = parseCondition(source);
  const read = prepare(expr, variables, runtime);
  const evaluate = plan(runtime.env, expr) as (variables: object) => CelResult;
  const answerTo = (bindings: object): CelResult => {
    runtime.stepsLeft = MAX_STEPS;
    // A loop may raise an error per item, and their stack traces would cost several times the loop itself.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    const answer = evaluate(bindings);
    Error.stackTraceLimit = stackTraceLimit;
    return answer;
  };
  return {
    source,
    readsClock: read.has("now"),
    readsCall: read.has("call"),
    reads: (variable) => read.has(variable),
    clues: cluesOf(expr),
    test(bindings) {
      const answer = answerTo(bindings);
      return typeof answer === "boolean" ? answer : faultOf(answer, "true or false");
    },
    compute(bindings) {
      const answer = answerTo(bindings);
      if (typeof answer === "number" || typeof answer === "bigint") return Number(answer);
      return isCelUint(answer) ? Number(answer.value) : faultOf(answer, "a number");
    },
  };
}

function faultOf(answer: CelResult, wanted: string): string {
  return isCelError(answer) ? answer.message : `the answer is a ${celType(answer).name}, not ${wanted}`;
}

function parseCondition(source: string): NonNullable<ReturnType<typeof parse>["expr"]> {
  try {
    return parse(source).expr;
  } catch (error) {
    throw new Invalid(`is not valid CEL: ${shorten((error as Error).message.replace("<input>:", "at "), 200)}`);
  }
}
