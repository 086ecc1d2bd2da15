import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { type Call, GateProblem, GateUnavailable, type Settings, send } from "./http";
import { parse, roundedIn, stringify } from "./json";
import { faultOf, isClaimable, isOpen, isStatus } from "./outcome";
import type { GateRequest, SubmitOptions } from "./types";

type Sent = Omit<Call, "body" | "deadline"> & { body?: object; deadline?: number };

export interface Report {
  claim: string;
  ok: boolean;
  result?: unknown;
  error?: string;
}

/** A gate that is shutting down answers a wait at once. */
const MIN_POLL_MS = 100;
/** Fits a body of 4 MiB even if each character needs six bytes. */
const EXCERPT_LENGTH = 600_000;
const UNFIT_BODY = ["invalid_payload", "too_large", "too_deep"];

export function deadlineAfter(timeoutMs = Infinity): number {
  if (typeof timeoutMs !== "number" || Number.isNaN(timeoutMs)) throw new RangeError("timeoutMs must be a number.");
  return Date.now() + timeoutMs;
}

function bodyText(body: object): string {
  try {
    return stringify(body);
  } catch (error) {
    throw new GateProblem(400, "invalid_payload", (error as Error).message);
  }
}

function excerpt(value: unknown): string {
  const whole = { depth: 64, maxArrayLength: null, maxStringLength: null };
  return (typeof value === "string" ? value : inspect(value, whole)).slice(0, EXCERPT_LENGTH);
}

/** The routes that an agent uses. Every one is safe to repeat. Throws `GateProblem` and `GateUnavailable`. */
export class Api {
  readonly #settings: Settings;
  readonly #retryMs: number;
  readonly #unreported = new Map<string, Report>();

  constructor(settings: Settings, retryMs: number) {
    this.#settings = settings;
    this.#retryMs = retryMs;
  }

  /** Tries until the call's deadline, but at least for `retryMs`. */
  async #send<Fields>(sent: Sent, fits: (fields: Partial<Fields>) => boolean): Promise<string> {
    const { text, fields } = await send<Partial<Fields>>(this.#settings, {
      ...sent,
      repeatable: true,
      body: sent.body && bodyText(sent.body),
      deadline: Math.max(sent.deadline ?? 0, Date.now() + (sent.waitSeconds ?? 0) * 1000 + this.#retryMs),
    });
    if (!fits(fields)) throw new GateUnavailable(`The answer from ${this.#settings.url} is not Holdpoint's.`);
    return text;
  }

  async ask<Fields>(sent: Sent, fits: (fields: Partial<Fields>) => boolean): Promise<Fields> {
    return parse(await this.#send(sent, fits)) as Fields;
  }

  async #request(sent: Sent, payload?: object): Promise<GateRequest> {
    const fits = ({ id, status, cause }: Partial<GateRequest>): boolean =>
      typeof id === "string" && isStatus(status) && typeof cause?.message === "string";
    const text = await this.#send(sent, fits);
    const request = parse(text, { payload }) as GateRequest;
    if (request.edited) request.edited.rounded = roundedIn(text, "payload");
    return request;
  }

  async submit(action: string, payload: object, options: SubmitOptions, claim?: string): Promise<GateRequest> {
    const { key, reason, context, run, dryRun, signal } = options;
    if (key !== undefined && !/^[!-~]{1,255}$/.test(key))
      throw new GateProblem(400, "invalid_input", "key must be 1 to 255 printable ASCII characters, without spaces.");
    const body = { action, payload, reason, context, run, dryRun: dryRun || undefined, claim };
    await this.catchUp(signal);
    return this.#request(
      { method: "POST", path: "/requests", body, idempotencyKey: key ?? randomUUID(), signal },
      payload,
    );
  }

  /** Waits until the request has ended or may be claimed, the deadline has passed, or `enough` says so. */
  async wait(
    id: string,
    deadline: number,
    signal?: AbortSignal,
    enough?: (request: GateRequest) => boolean,
  ): Promise<GateRequest> {
    for (;;) {
      const [askedAt, path] = [Date.now(), `/requests/${encodeURIComponent(id)}`];
      const waitSeconds = Math.min(Math.max(0, deadline - askedAt) / 1000, enough ? 1 : 55);
      const request = await this.#request({ method: "GET", path, waitSeconds, deadline, signal });
      if (!isOpen(request) || isClaimable(request) || enough?.(request) || Date.now() >= deadline) return request;
      await sleep(Math.max(0, askedAt + MIN_POLL_MS - Date.now()));
    }
  }

  claim(
    { id, digest, edited }: GateRequest,
    claim: string,
    payload: object,
    until: Pick<Sent, "deadline" | "signal">,
  ): Promise<GateRequest> {
    const body = { claim, digest, edited: edited ? true : undefined };
    return this.#request({ method: "POST", path: `/requests/${id}/claim`, body, ...until }, payload);
  }

  cancel(id: string): Promise<GateRequest> {
    return this.#request({ method: "POST", path: `/requests/${encodeURIComponent(id)}/cancel` });
  }

  /** A result that the gate cannot store goes as an excerpt. A report that does not arrive is kept for `catchUp`. */
  async report(id: string, report: Report, signal?: AbortSignal): Promise<GateRequest> {
    const post = (body: Report): Promise<GateRequest> =>
      this.#request({ method: "POST", path: `/requests/${id}/result`, body, signal });
    const error = report.error?.slice(0, EXCERPT_LENGTH);
    try {
      const request = await post({ ...report, error }).catch((fault) => {
        if (!UNFIT_BODY.includes(faultOf(fault).code)) throw fault;
        return post({ ...report, error, result: excerpt(report.result) });
      });
      this.#unreported.delete(id);
      return request;
    } catch (fault) {
      if (fault instanceof GateProblem) this.#unreported.delete(id);
      else this.#unreported.set(id, report);
      throw fault;
    }
  }

  /** The gate checks results for injection, so it must have them all before it judges anything else. */
  async catchUp(signal?: AbortSignal): Promise<void> {
    for (const [id, report] of [...this.#unreported]) {
      await this.report(id, report, signal).catch((error) => {
        if (faultOf(error) instanceof GateUnavailable) throw new GateUnavailable(error.message, false);
      });
    }
  }
}
