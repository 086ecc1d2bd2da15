import { STATUS_CODES } from "node:http";
import { shorten } from "@/lib/model/json";
import type { AnswerHead, Outcome, OutcomeKind } from "@/lib/model/types/call";
import type { SendOptions } from "./channel";
import { bodyMembers, type RawBody } from "./http-body";
import type { Redactor } from "./redactor";

export interface HttpAnswer extends AnswerHead {
  /** With any content encoding undone. */
  chunks: Buffer[];
  /** The body was too long, broke off or did not end in time. */
  truncated: boolean;
}

/** The longest delay that a timer can hold, about 25 days. */
const MAX_RETRY_AFTER_MS = 2 ** 31 - 1;

function header({ headers }: HttpAnswer, name: string): string | undefined {
  const value = headers[name];
  return (Array.isArray(value) ? value[0] : value)?.trim();
}

/** All three forms of RFC 9110 begin with the day's name and are in GMT, which the oldest one does not say. */
function parseHttpDate(text = ""): number {
  if (!/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)/.test(text)) return Number.NaN;
  return Date.parse(text.endsWith("GMT") ? text : `${text} GMT`);
}

/** GitHub and others say in these headers that a quota is used up, and when it returns, in seconds since 1970. */
function quotaResetAt(answer: HttpAnswer): number {
  const reset = header(answer, "x-ratelimit-reset") ?? "";
  return header(answer, "x-ratelimit-remaining") === "0" && /^\d{10}$/.test(reset) ? Number(reset) * 1000 : Number.NaN;
}

function retryAfterMsOf(answer: HttpAnswer): number | undefined {
  const text = header(answer, "retry-after");
  const isLimited = answer.status === 403 || answer.status === 429;
  if (!text && !isLimited) return undefined;
  // A date is measured against the target's own clock, which may differ from ours.
  const now = parseHttpDate(header(answer, "date")) || Date.now();
  const until = text ? parseHttpDate(text) : quotaResetAt(answer);
  const delayMs = text && /^\d+$/.test(text) ? Number(text) * 1000 : until - now;
  return Number.isNaN(delayMs) ? undefined : Math.min(Math.max(delayMs, 0), MAX_RETRY_AFTER_MS);
}

type Safety = Pick<SendOptions, "readOnly" | "idempotent">;
type Classification = [OutcomeKind, meaning: string, fault?: string];

const TRANSIENT_STATUSES = [408, 425, 429];
/** Transient where the target says when to come back. */
const DEFERRING_STATUSES = [403, 409, 413, 423, 503];
/** The target lacks the method or the version of HTTP, or the network wants a login. */
const PERMANENT_SERVER_STATUSES = [501, 505, 511];

const CAN_BE_RETRIED = "; the call did not run and can be tried again";
const MAY_HAVE_RUN = "; the call may have run";

function classify(status: number, { readOnly, idempotent }: Safety, asksToWait: boolean, to?: string): Classification {
  if (status < 300) return ["success", ""];
  // Asking again would bring the same answer, and a write may have run before it was given.
  const [permanent, effect] = readOnly ? (["needs_person", ""] as const) : (["unclear_answer", MAY_HAVE_RUN] as const);
  if (status < 400) {
    // A query can be long, and may be signed.
    const address = to ? ` to ${shorten(to.replace(/[?#].*/s, ""), 200)},` : "";
    return [permanent, `, a redirect${address} which was not followed${effect}`, "redirect"];
  }
  if (PERMANENT_SERVER_STATUSES.includes(status)) return [permanent, effect];
  if (status === 403 && asksToWait) return ["passing", `, as a rate limit${CAN_BE_RETRIED}`, "rate_limited"];
  // Under an idempotency key, a 409 means that another request holds the key or the record for now.
  const isBusy = (status === 409 && idempotent) || (asksToWait && DEFERRING_STATUSES.includes(status));
  if (isBusy || TRANSIENT_STATUSES.includes(status)) return ["passing", CAN_BE_RETRIED];
  if (status >= 500) return ["no_answer", MAY_HAVE_RUN];
  if (status === 401 || status === 403) return ["needs_person", "; check the connector's credentials and their rights"];
  return [readOnly && (status === 400 || status === 404) ? "agents_business" : "needs_person", " and refused the call"];
}

export function rawBody(answer: HttpAnswer): RawBody {
  return { chunks: answer.chunks, contentType: header(answer, "content-type"), truncated: answer.truncated };
}

/** A policy's condition could otherwise read back a secret that the target echoes, or the session that it gave for one. */
function redactHeaders(headers: HttpAnswer["headers"], redactor: Redactor): HttpAnswer["headers"] {
  return Object.fromEntries(
    Object.entries(headers)
      .filter(([name]) => name !== "set-cookie")
      .map(([name, value]) => [name, redactor.text([value].flat().join(", "))]),
  );
}

/** Classifies an answer by its status and headers. `interpretAnswer` reads an action's body afterwards. */
export function httpOutcome(
  name: string,
  answer: HttpAnswer,
  safety: Safety,
  redactor: Redactor,
  body = bodyMembers(rawBody(answer), redactor),
): Outcome {
  const { status, headers, truncated } = answer;
  const retryAfterMs = retryAfterMsOf(answer);
  const sentTo = status >= 300 && status < 400 ? header(answer, "location") : undefined;
  const location = sentTo && redactor.text(sentTo);
  const [kind, meaning, fault = `http_${status}`] = classify(status, safety, retryAfterMs !== undefined, location);
  const members = [`"status":${status}`, body];
  if (location !== undefined) members.push(`"location":${JSON.stringify(location)}`);
  if (truncated) members.push('"truncated":true');
  return {
    kind,
    fault: kind === "success" ? null : fault,
    detail: `${name} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}${meaning}.`,
    result: `{${members.join(",")}}`,
    head: {
      status,
      // Few calls have a condition that reads them, so the others are spared the redaction.
      get headers() {
        return redactHeaders(headers, redactor);
      },
    },
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}
