// The one request path. It uses node:http and nothing else, because loading `fetch` would double a hook's start-up.

import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { objectIn } from "./fields";

export interface Settings {
  /** Where Holdpoint is, without a slash at the end. */
  url: string;
  key: string;
}

export interface Call {
  method: "GET" | "POST" | "PUT";
  /** Under `/api/v1`, without a query. */
  path: string;
  /** JSON as text, so that the caller decides what happens to its digits. */
  body?: string;
  /** Sent with every attempt. */
  idempotencyKey?: string;
  /** Says that a POST without a key does no harm twice, as with a claim, a result or a step that has an id. */
  repeatable?: boolean;
  /** How long the gate may keep its answer back. It is cut to the 55 seconds that the gate allows. */
  waitSeconds?: number;
  /** When to give up, by the clock of `Date.now()`. May be `Infinity`. */
  deadline: number;
  signal?: AbortSignal;
}

export interface Answer<Fields> {
  status: number;
  text: string;
  /** `text` after `JSON.parse`, which rounds long numbers. */
  fields: Fields;
}

/** No answer came in time, or the answer was not Holdpoint's. */
export class GateUnavailable extends Error {
  override readonly name = "GateUnavailable";
  readonly code = "unavailable";

  constructor(
    message: string,
    /** False only if the gate cannot have recorded the call. */
    readonly mayHaveArrived = true,
    /** Its last answer was 429: it is up, and has too much to do. */
    readonly isBusy = false,
  ) {
    super(message);
  }
}

/** Holdpoint refused the call with one of the API's problems. */
export class GateProblem extends Error {
  override readonly name = "GateProblem";

  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    /** With `idempotency_mismatch`: the id of the request that has the key. */
    readonly request?: string,
  ) {
    super(detail);
  }
}

const MAX_WAIT_SECONDS = 55;
/** An attempt that takes this much longer than its wait has lost its connection without notice. */
const ANSWER_WITHIN_MS = 30_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 5_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const PASSING_STATUSES = [429, 502, 503, 504];
export const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"];
const CONNECTION_FAULTS = [
  ...NEVER_SENT,
  "ECONNRESET",
  "EPIPE",
  "ETIMEDOUT",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "ENETDOWN",
];

/** There is no default address: the key must not go to whatever else listens on a common port. */
export function readSettings(
  given: Partial<Settings> = {},
  env: Record<string, string | undefined> = process.env,
): Settings {
  const url = (given.url ?? env.HOLDPOINT_URL ?? "").trim();
  const key = (given.key ?? env.HOLDPOINT_KEY ?? "").trim();
  if (!/^https?:\/\/[^?#@]+$/i.test(url) || !URL.canParse(url))
    throw new Error("Set HOLDPOINT_URL to the address of Holdpoint, such as http://127.0.0.1:3000.");
  if (!/^[!-~]+$/.test(key)) throw new Error("Set HOLDPOINT_KEY to an agent's key, from `holdpoint agent add NAME`.");
  return { url: url.replace(/\/+$/, ""), key };
}

/** One attempt, for callers that read a stream. `path` starts at the server's root. Redirects are not followed. */
export async function open(
  settings: Settings,
  sent: { method: string; path: string; headers?: OutgoingHttpHeaders; body?: string; signal?: AbortSignal },
): Promise<IncomingMessage> {
  const base = new URL(settings.url);
  const { request } = await (base.protocol === "https:" ? import("node:https") : import("node:http"));
  const headers = { "content-type": "application/json", ...sent.headers, authorization: `Bearer ${settings.key}` };
  const path = base.pathname.replace(/\/$/, "") + sent.path;
  return new Promise((resolve, reject) => {
    request(base, { method: sent.method, path, headers, signal: sent.signal }, resolve)
      .on("error", reject)
      .end(sent.body);
  });
}

interface Reply {
  status: number;
  text: string;
  retryAfter: string | undefined;
}

async function attempt(settings: Settings, call: Call): Promise<Reply> {
  const leftMs = Math.max(0, call.deadline - Date.now());
  const wait = Math.floor(Math.min(call.waitSeconds ?? 0, MAX_WAIT_SECONDS, leftMs / 1000));
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const timer = setTimeout(stop, Math.min(leftMs, wait * 1000 + ANSWER_WITHIN_MS));
  call.signal?.addEventListener("abort", stop);
  try {
    const response = await open(settings, {
      method: call.method,
      path: `/api/v1${call.path}${wait > 0 ? `?wait=${wait}` : ""}`,
      headers: call.idempotencyKey === undefined ? {} : { "idempotency-key": call.idempotencyKey },
      body: call.body,
      signal: stopper.signal,
    });
    let text = "";
    for await (const piece of response.setEncoding("utf8")) text += piece;
    return { status: response.statusCode ?? 0, text, retryAfter: response.headers["retry-after"] };
  } catch (error) {
    throw stopper.signal.aborted ? Object.assign(new Error("no answer in time"), { code: "ETIMEDOUT" }) : error;
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", stop);
  }
}

/** `Retry-After` is whole seconds or a date. */
export function askedPauseMs(retryAfter = "0"): number {
  return /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now() || 0;
}

/**
 * Gives the gate's 2xx answer, which is a JSON object; the caller checks for the fields that it relies on. Passing
 * faults are retried until the deadline, unless the call may have arrived and is not safe to repeat.
 * Throws `GateProblem`, `GateUnavailable`, or the signal's reason.
 */
export async function send<Fields = Record<string, unknown>>(settings: Settings, call: Call): Promise<Answer<Fields>> {
  const repeatable = call.repeatable || call.method !== "POST" || call.idempotencyKey !== undefined;
  let mayHaveArrived = false;
  for (let backoffMs = FIRST_PAUSE_MS; ; backoffMs = Math.min(backoffMs * 2, LONGEST_PAUSE_MS)) {
    call.signal?.throwIfAborted();
    const reply = await attempt(settings, call).catch((error: NodeJS.ErrnoException) => error);
    call.signal?.throwIfAborted();
    let fault: string;
    let passing: boolean;
    let pauseMs = backoffMs * (0.5 + Math.random() / 2);
    if ("status" in reply) {
      const { status, text } = reply;
      const fields = objectIn(text);
      if (fields && status >= 200 && status < 300) return { status, text, fields: fields as Fields };
      const problem = fields?.type === `urn:holdpoint:problem:${fields?.code}` ? fields : undefined;
      if (problem && status < 500 && status !== 429)
        throw new GateProblem(
          status,
          String(problem.code),
          String(problem.detail),
          problem.request as string | undefined,
        );
      fault = problem ? String(problem.detail) : `the answer, with status ${status}, is not Holdpoint's`;
      passing = status === 429 || (repeatable && PASSING_STATUSES.includes(status));
      mayHaveArrived ||= status !== 429;
      pauseMs = Math.max(pauseMs, askedPauseMs(reply.retryAfter));
    } else {
      // When a name has several addresses, Node's error has a code but no message.
      fault = reply.message || String(reply.code);
      passing = (repeatable ? CONNECTION_FAULTS : NEVER_SENT).includes(reply.code ?? "");
      mayHaveArrived ||= !NEVER_SENT.includes(reply.code ?? "");
    }
    if (!passing || Date.now() + pauseMs >= call.deadline)
      throw new GateUnavailable(
        `Holdpoint at ${settings.url} is unavailable: ${fault.replace(/\.$/, "")}.`,
        mayHaveArrived,
        "status" in reply && reply.status === 429,
      );
    await sleep(Math.min(pauseMs, LONGEST_TIMER_MS), null, { signal: call.signal }).catch(() => {});
  }
}
