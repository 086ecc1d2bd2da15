import { ExactNumber, type ExactObject, MAX_DEPTH, stringifyExact } from "@/lib/model/json";
import type { Outcome, OutcomeKind } from "@/lib/model/types/call";
import { outcome, type ToolAnswer } from "./channel";
import type { Redactor } from "./redactor";

/** With these, JSON-RPC and MCP say that a request was turned away before any tool saw it. */
const REFUSALS = ["-32700", "-32600", "-32601", "-32602", "-32020", "-32021", "-32022"];

/** Asking again would bring the same answer to a read. */
function unreadable(name: string, why: string, readOnly: boolean): Outcome {
  const detail = `The answer of ${name} ${why}${readOnly ? "" : "; the call may have run"}.`;
  return outcome(readOnly ? "agents_business" : "no_answer", "unreadable_answer", detail);
}

export function tooLarge(name: string, readOnly: boolean): Outcome {
  return unreadable(name, "is larger than 4 MiB", readOnly);
}

function memberOf(answer: string, key: string, redactor: Redactor): ExactObject | undefined {
  const response = redactor.json(answer, MAX_DEPTH + 1);
  const member = response instanceof Map ? response.get(key) : undefined;
  return member instanceof Map ? member : undefined;
}

function errorOutcome(name: string, error: ExactObject, readOnly: boolean): Outcome {
  const number = error.get("code");
  const code = number instanceof ExactNumber ? number.text.slice(0, 12) : "unknown";
  const refused = REFUSALS.includes(code);
  const kind: OutcomeKind = readOnly ? "agents_business" : refused ? "needs_person" : "no_answer";
  const detail = `${name} answered with the error ${code}${kind === "no_answer" ? "; the call may have run" : ""}.`;
  const result = stringifyExact(new Map([["error", error]]));
  return { kind, fault: `mcp_${code.replace("-", "")}`, detail, result };
}

/** Classifies the response to a tool call. */
export function toolOutcome({ name, answer, valid, readOnly }: ToolAnswer, redactor: Redactor): Outcome {
  const result = memberOf(answer, "result", redactor);
  const error = result ? undefined : memberOf(answer, "error", redactor);
  if (error) return errorOutcome(name, error, readOnly);
  if (result?.get("resultType") === "input_required") {
    return outcome("needs_person", "input_required", `${name} asks for more input, which Holdpoint cannot pass on.`);
  }
  if (!result || !valid) return unreadable(name, "is not a valid tool result", readOnly);
  // These belong to the exchange with the upstream, and not to the tool.
  result.delete("resultType");
  const meta = result.get("_meta");
  if (meta instanceof Map && meta.delete("io.modelcontextprotocol/serverInfo") && meta.size === 0)
    result.delete("_meta");
  const ended =
    result.get("isError") === true
      ? outcome(readOnly ? "agents_business" : "needs_person", "tool_error", `The tool of ${name} reported an error.`)
      : outcome("success", null, `${name} ran the tool.`);
  return { ...ended, result: stringifyExact(result), head: { status: 200, headers: {} } };
}
