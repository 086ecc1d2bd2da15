import { type Exact, type ExactObject, MAX_DEPTH, parseExact } from "@/lib/model/json";
import { quoteError, reportsError } from "@/lib/model/reported-error";
import type { Call, McpCall, Outcome, OutcomeKind } from "@/lib/model/types/call";
import type { AnswerConditions } from "@/lib/policy/policy";
import { toCel } from "@/lib/policy/variables";
import { cleanDetail } from "@/lib/transports/channel";

export interface Answered {
  call: Pick<Call, "type" | "connector"> & Partial<Pick<McpCall, "annotations">>;
  readOnly: boolean;
  outcome: Outcome;
}

/** Spares most answers a second parse. A tool's JSON may stand inside a string, with escaped quotes. */
const MAY_REPORT_ERROR = /"(ok\\?"[\s\\nrt]*:[\s\\nrt]*false|errors\\?")/;

/** A tool's structured content, or else its first text, which many tools fill with their API's JSON. */
function toolBody(result: ExactObject): Exact {
  const blocks = [result.get("content")].flat().filter((block) => block instanceof Map);
  const text = blocks.find((block) => block.get("type") === "text")?.get("text");
  const structured = result.get("structuredContent");
  if (structured !== undefined || typeof text !== "string") return structured ?? null;
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

/** Undefined if the body did not arrive whole. */
function readBody(type: Call["type"], resultText: string): Exact | undefined {
  const result = parseExact(resultText, MAX_DEPTH + 1);
  if (!(result instanceof Map)) return undefined;
  if (type === "mcp") return toolBody(result);
  return result.has("truncated") ? undefined : (result.get("body") ?? null);
}

/** What a reading tool returns is data, such as a file with a list of errors. The hint grants the call nothing. */
function claimsToRead({ annotations }: Answered["call"]): boolean {
  return JSON.parse(annotations ?? "null")?.readOnlyHint === true;
}

/**
 * The conditions that apply to an outcome, in order. One that does not read the status was written with a 2xx in
 * mind: `has(body.error)` must not turn a 500, which may have run, or a 429, which will pass, into a refusal.
 */
function applicable(conditions: AnswerConditions, kind: OutcomeKind): (keyof AnswerConditions)[] {
  const wasRefused = kind === "needs_person" || kind === "agents_business";
  return (["retryWhen", "refusedWhen"] as const).filter((key) => {
    const condition = conditions[key];
    return condition && (kind === "success" || condition.reads("status") || (wasRefused && key === "retryWhen"));
  });
}

/** Corrects a transport's outcome by what the answer itself says: by the policy's conditions, or else by the default. */
export function interpretAnswer(conditions: AnswerConditions, { call, readOnly, outcome }: Answered): Outcome {
  const { head, result, kind } = outcome;
  if (!head || result === null) return outcome;
  const keys = applicable(conditions, kind);
  const isWriteSuccess = kind === "success" && !readOnly;
  const defaultApplies =
    isWriteSuccess && !conditions.refusedWhen && MAY_REPORT_ERROR.test(result) && !claimsToRead(call);
  if (keys.length === 0 && !defaultApplies) return outcome;

  const body = readBody(call.type, result);
  const quoted = body == null ? "." : `: ${quoteError(body)}`;
  const answered =
    call.type === "mcp" ? `The tool of ${call.connector} answered` : `${call.connector} answered ${head.status}`;
  const corrected = (newKind: OutcomeKind, fault: string, words: string): Outcome => ({
    ...outcome,
    kind: newKind,
    fault,
    detail: cleanDetail(`${answered}, ${words}`),
  });
  const headers = Object.entries(head.headers).map(([name, value]) => [name, [value].flat().join(", ")] as const);
  const variables = {
    status: BigInt(head.status),
    headers: toCel(new Map(headers)),
    body: toCel(body ?? null),
  };

  let failure: string | undefined;
  for (const key of keys) {
    const lacksBody = body === undefined && conditions[key]?.reads("body");
    const holds = lacksBody ? "the body did not arrive whole" : conditions[key]?.test(variables);
    if (typeof holds === "string") failure ??= `but ${key} could not be evaluated, so the call may have run: ${holds}`;
    if (holds !== true) continue;
    if (key === "retryWhen") return corrected("passing", "deferred", `and by retryWhen the call did not run${quoted}`);
    // A refusal that the transport has already recognised keeps its more specific fault.
    if (kind === "needs_person" || kind === "agents_business") return outcome;
    return corrected(readOnly ? "agents_business" : "needs_person", "refused", `and refused the call${quoted}`);
  }
  if (defaultApplies && reportsError(body))
    return corrected("unclear_answer", "error_in_answer", `but reported an error${quoted}`);
  return failure && isWriteSuccess ? corrected("unclear_answer", "condition_failed", failure) : outcome;
}
