import { STATUS_CODES } from "node:http";
import { MAX_DEPTH, stringifyExact } from "@/lib/model/json";
import type { Outcome, OutcomeKind } from "@/lib/model/types/call";
import type { Redactor } from "./redactor";

export interface HttpAnswer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  chunks: Buffer[];
  /** The body was too long, broke off or did not end in time. */
  truncated: boolean;
}

/** The longest delay that a timer can hold, about 25 days. */
const MAX_RETRY_AFTER_MS = 2 ** 31 - 1;

const utf8 = new TextDecoder();

function header({ headers }: HttpAnswer, name: string): string | undefined {
  const value = headers[name];
  return (Array.isArray(value) ? value[0] : value)?.trim();
}

/** All three forms of RFC 9110 begin with the day's name and are in GMT, which the oldest one does not say. */
function parseHttpDate(text = ""): number {
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(text)) return Number.NaN;
  return Date.parse(text.endsWith("GMT") ? text : `${text} GMT`);
}

function retryAfterMsOf(answer: HttpAnswer): number | undefined {
  const text = header(answer, "retry-after");
  if (!text) return undefined;
  // A date is measured against the target's own clock, which may differ from ours.
  const now = parseHttpDate(header(answer, "date")) || Date.now();
  const delayMs = /^\d+$/.test(text) ? Number(text) * 1000 : parseHttpDate(text) - now;
  return Number.isNaN(delayMs) ? undefined : Math.min(Math.max(delayMs, 0), MAX_RETRY_AFTER_MS);
}

function classify(status: number, readOnly: boolean, asksToWait: boolean): [OutcomeKind, meaning: string] {
  if (status < 300) return ["success", ""];
  if (status < 400) return ["no_answer", ", a redirect that was not followed; the call may have run"];
  if (status === 408 || status === 429 || (status === 503 && asksToWait)) {
    return ["passing", "; the call did not run and can be tried again"];
  }
  if (status >= 500) return ["no_answer", "; the call may have run"];
  if (status === 401 || status === 403) return ["needs_person", "; check the connector's credentials and their rights"];
  return [readOnly && (status === 400 || status === 404) ? "agents_business" : "needs_person", " and refused the call"];
}

/** As JSON, without secrets. */
export function bodyOf(
  { chunks, truncated }: { chunks: Uint8Array[]; truncated: boolean },
  redactor: Redactor,
): string {
  const text = utf8.decode(Buffer.concat(chunks));
  if (text === "") return "null";
  // The result wraps the body in one more level, and must itself stay within the limit.
  return stringifyExact(truncated ? redactor.cutText(text) : redactor.json(text, MAX_DEPTH - 1));
}

/** The status alone decides the class: a target that said yes has acted, whatever became of its body. */
export function httpOutcome(
  name: string,
  answer: HttpAnswer,
  readOnly: boolean,
  redactor: Redactor,
  body = bodyOf(answer, redactor),
): Outcome {
  const { status, truncated } = answer;
  const retryAfterMs = status < 300 ? undefined : retryAfterMsOf(answer);
  const [kind, meaning] = classify(status, readOnly, retryAfterMs !== undefined);
  const redirect = status >= 300 && status < 400;
  const location = redirect ? header(answer, "location") : undefined;
  const members = [`"status":${status}`, `"body":${body}`];
  if (location !== undefined) members.push(`"location":${JSON.stringify(redactor.text(location))}`);
  if (truncated) members.push('"truncated":true');
  return {
    kind,
    fault: kind === "success" ? null : redirect ? "redirect" : `http_${status}`,
    detail: `${name} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}${meaning}.`,
    result: `{${members.join(",")}}`,
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}
