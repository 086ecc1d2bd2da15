import { STATUS_TOOL } from "@/lib/calls/tool-names";
import { type Exact, type ExactObject, parseExact, stringifyExact } from "@/lib/model/json";
import { isOpen } from "@/lib/model/status";
import type { RequestView } from "@/lib/model/types/request";

export function exactly(value: object): ExactObject {
  return parseExact(JSON.stringify(value)) as ExactObject;
}

function textBlock(text: string): Exact {
  return new Map([
    ["type", "text"],
    ["text", text],
  ]);
}

/** Strict clients hold `structuredContent` against the tool's output schema, and miss it unless `isError` is set. */
export function errorResult(text: string, meta?: object): ExactObject {
  return exactly({ content: [{ type: "text", text }], isError: true, _meta: meta });
}

/** What Holdpoint says in the tool's place. */
function notice({ id, status, cause, wouldBe, url, result }: RequestView): ExactObject {
  const lines = [`Holdpoint request ${id} is ${status}. ${cause.message}`];
  if (isOpen(status)) {
    lines.push(
      `To get the result, call ${STATUS_TOOL} with {"id":"${id}"}. The same call made again also reaches this request, which runs once at most.`,
    );
  } else if (result !== null)
    lines.push(`${status === "simulated" ? "An example of a result" : "The answer"}: ${result}`);
  return errorResult(lines.join("\n"), { "holdpoint/request": { id, status, cause, wouldBe, url } });
}

/** The target's own answer as a tool result, if the request has ended with one. */
function answerOf({ status, call, result }: RequestView): ExactObject | undefined {
  if (result === null || (status !== "completed" && status !== "failed")) return undefined;
  const answer = parseExact(result);
  if (!(answer instanceof Map)) return undefined;
  // A call's text begins with its type. A person may have settled the request against what the answer says.
  if (call?.startsWith('{"type":"mcp"')) {
    const agrees = (answer.get("isError") === true) === (status === "failed");
    const isResult = answer.has("content") || answer.has("structuredContent");
    return agrees && isResult ? answer : undefined;
  }
  if (status === "failed") return undefined;
  return new Map<string, Exact>([
    ["content", [textBlock(stringifyExact(answer))]],
    ["structuredContent", answer],
  ]);
}

/** An upstream's result is passed on untouched, but for a note on one that was edited or not repeated. */
export function toolResult(request: RequestView, joined: boolean): ExactObject {
  const answer = answerOf(request);
  if (!answer) return notice(request);
  const content = (answer.get("content") as Exact[] | undefined) ?? [];
  const note = `Not repeated: this is the result of your earlier, equal call (Holdpoint request ${request.id}).`;
  const { id, status, cause, url, edited } = request;
  // First, because clients cut a long result off at its end.
  const before = edited ? [textBlock(`Holdpoint request ${id}: ${cause.message}`)] : [];
  if (edited) {
    const meta = answer.get("_meta");
    const own = exactly({ "holdpoint/request": { id, status, cause, url, edited: true } });
    answer.set("_meta", new Map([...(meta instanceof Map ? meta : []), ...own]));
  }
  return answer.set("content", [...before, ...content, ...(joined ? [textBlock(note)] : [])]);
}
