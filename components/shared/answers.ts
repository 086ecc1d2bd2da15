import type { Answer, Operations } from "@/lib/server/handle";

export type InputOf<Name extends keyof Operations> = Parameters<Operations[Name]>[1];

export type Refusal = Extract<Answer<unknown>, { ok: false }>["problem"];

/** The value, or an error for the error page. Of an error only `digest` reaches the browser, so it carries the code. */
export function unwrap<Value>(answer: Answer<Value>): Value {
  if (answer.ok) return answer.value;
  throw Object.assign(new Error(answer.problem.detail), { digest: answer.problem.code });
}
