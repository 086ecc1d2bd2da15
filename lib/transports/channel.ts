import { shorten } from "@/lib/model/json";
import type { Call, Outcome, OutcomeKind, ToolCatalog } from "@/lib/model/types/call";
import type { RawBody } from "./http-body";

/** An MCP upstream's whole response to a tool call. `valid` says whether the SDK took it for a complete result. */
export interface ToolAnswer {
  name: string;
  answer: string;
  valid: boolean;
  readOnly: boolean;
}

export interface SendOptions {
  requestId: string;
  /** For HTTP, in place of `requestId`. */
  idempotencyKey?: string;
  readOnly: boolean;
  idempotent?: boolean;
  /** May do `bodyMembers` on another thread. Never rejects. */
  readApart?(body: RawBody): Promise<string | undefined> | undefined;
  /** May do `toolOutcome` on another thread. Never rejects. */
  readToolApart?(answer: ToolAnswer): Promise<Outcome | undefined> | undefined;
}

/** The way to one version of one connector. Its outcomes have a redacted `result`; the caller cleans `detail`. */
export interface Channel {
  send(call: Call, options: SendOptions, limit: Limit): Promise<Outcome>;
  probe(limit: Limit): Promise<Outcome>;
  /** Of an MCP upstream: the last list that it gave, which `probe` renews. Its time is `performance.now()`. */
  listed?: ToolCatalog & { at: number };
  /** Lets go of its connections, now or when the calls in flight have ended. */
  close?(now: boolean): void | Promise<void>;
}

/** Why an exchange has to end now. */
export type Interruption = "timeout" | "shutdown";

/** How an exchange is ended from outside. It stands in for an AbortSignal, which costs far more per call. */
export interface Limit {
  reached?: Interruption;
  /** Set by the channel; it must settle the exchange and keep anything more from leaving. */
  onReached?: (why: Interruption) => void;
}

export function reach(limit: Limit, why: Interruption): void {
  limit.reached ??= why;
  limit.onReached?.(why);
}

/** A fault of the set-up that is found before anything is sent. Its message never quotes a value. */
export class Unsendable extends Error {
  constructor(
    readonly fault: "missing_secret" | "invalid_connector" | "invalid_call",
    detail: string,
  ) {
    super(detail);
  }
}

export function outcome(kind: OutcomeKind, fault: string | null, detail: string): Outcome {
  return { kind, fault, detail, result: null };
}

/** Makes a detail, which may quote a target, one short line of visible characters. */
export function cleanDetail(detail: string): string {
  return shorten(detail).replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, " ");
}

/** The certificate errors that Node's TLS documentation lists, and its own for a wrong host name. */
const BAD_CERTIFICATE = /CERT|CRL|^UNABLE_TO_|^(INVALID_CA|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED|HOSTNAME_MISMATCH)$/;

/** Codes only: the message of a network error names the host, which may be part of a secret. */
function codeOf(error: Error): string {
  const { originalCode, code } = error as { originalCode?: string; code?: string };
  return originalCode ?? code ?? error.name;
}

/** Classifies an exchange that ended without an answer. `sent` says whether enough left for the target to act. */
export function unanswered(name: string, cause: Error | Interruption, sent: boolean): Outcome {
  const kind = sent ? "no_answer" : "passing";
  const effect = sent ? "the call may have run" : "nothing was delivered";
  if (cause === "shutdown") return outcome(kind, "shutdown", `Holdpoint stopped before ${name} answered; ${effect}.`);
  if (cause === "timeout") {
    return outcome(kind, sent ? "timeout" : "no_connection", `No answer came from ${name} in time; ${effect}.`);
  }
  const code = codeOf(cause);
  // The parser also complains of an answer that merely broke off.
  if ((cause.name === "HTTPParserError" && !cause.message.includes("EOF")) || cause.name === "HeadersOverflowError") {
    const detail = `The answer of ${name} cannot be read as HTTP (${code}); ${effect}.`;
    return outcome(sent ? "unclear_answer" : "needs_person", "not_http", detail);
  }
  if (sent) return outcome(kind, "connection_lost", `The connection to ${name} broke (${code}); ${effect}.`);
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") {
    return outcome("needs_person", "tls_failed", `No TLS connection to ${name} could be agreed (${code}); ${effect}.`);
  }
  if (BAD_CERTIFICATE.test(code)) {
    return outcome("needs_person", "bad_certificate", `The certificate of ${name} is not valid (${code}); ${effect}.`);
  }
  return outcome(kind, "no_connection", `There is no working connection to ${name} (${code}); ${effect}.`);
}
