import { mailOf, ntfyBody, slackBody, webhookBody } from "@/lib/messages/formats";
import { messageFor } from "@/lib/messages/wording";
import { type Exact, type ExactObject, parseExact } from "@/lib/model/json";
import { reportsError } from "@/lib/model/reported-error";
import { iso } from "@/lib/model/time";
import type { Call, HttpCall, HttpConnector, Outcome } from "@/lib/model/types/call";
import type { Notice } from "@/lib/model/types/channel";
import type { Policy } from "@/lib/policy/policy";
import type { Channel } from "@/lib/policy/read-channels";
import type { Gate } from "@/lib/records/gate";

/** What came of one attempt. `partial` is a mail that some recipients did not get; `gone` is a 410. */
export interface Delivery {
  result: "delivered" | "partial" | "passing" | "lasting" | "gone";
  /** For a person, and free of secrets. */
  detail: string;
  fault: string | null;
  /** The target has asked to be left alone for this long; 0 if it did not say how long. */
  pauseMs?: number;
}

/** The same on every attempt. */
export interface Envelope {
  id: string;
  createdAt: number;
}

/** On these, Standard Webhooks asks a sender to slow down. */
const OVERLOADED = ["http_429", "http_502", "http_504"];
/** Slack's codes for what may pass. */
const TRANSIENT_ERRORS = ["ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable"];

export function httpCall({ name, baseUrl }: HttpConnector, body: string | null): HttpCall {
  const headers: Record<string, string> = body === null ? {} : { "content-type": "application/json" };
  return { type: "http", connector: name, method: body === null ? "GET" : "POST", url: baseUrl, headers, body };
}

function bodyIn({ result }: Outcome): Exact | undefined {
  return result === null ? undefined : (parseExact(result) as ExactObject).get("body");
}

/** Why a 2xx is no delivery, if it is none. Healthchecks.io answers a ping that it has ignored with a 200 and a note. */
function refusalIn(body: Exact | undefined): Pick<Delivery, "result" | "detail"> | undefined {
  if (body === "OK (not found)") return { result: "lasting", detail: "knows no such check" };
  if (body === "OK (rate limited)")
    return { result: "passing", detail: "ignored the ping, because they come too often" };
  if (!reportsError(body)) return undefined;
  const isTransient = TRANSIENT_ERRORS.includes(errorCodeIn(body) ?? "");
  return { result: isTransient ? "passing" : "lasting", detail: "did not take the message" };
}

/** As Slack gives it: a word beside a 4xx, or `{ok: false, error}` beside a 200. */
function errorCodeIn(body: Exact | undefined): string | undefined {
  const word = body instanceof Map ? body.get("error") : body;
  return typeof word === "string" && /^[a-z_]{1,60}$/.test(word) ? word : undefined;
}

/** To send a notification twice does no harm, so an unclear answer is a passing fault like any other. */
export function deliveryOf(outcome: Outcome): Delivery {
  const { kind, fault, detail: words, retryAfterMs } = outcome;
  const detail = words
    .replace(/(; (the call|check the connector)| and refused the call).*/, ".")
    .replace(/^the/, "The");
  const refusal = kind === "success" ? refusalIn(bodyIn(outcome)) : undefined;
  if (refusal) return { ...refusal, fault: "refused", detail: detail.replace(/( OK)?\.$/, `, but ${refusal.detail}.`) };
  if (kind === "success" || kind === "partial")
    return { result: kind === "partial" ? kind : "delivered", detail, fault };
  if (fault === "http_410") return { result: "gone", detail, fault };
  const mayPass = kind === "passing" || kind === "no_answer";
  const pauseMs = retryAfterMs ?? (OVERLOADED.includes(fault ?? "") ? 0 : undefined);
  return { result: mayPass ? "passing" : "lasting", detail, fault, pauseMs };
}

function slackDelivery(outcome: Outcome): Delivery {
  const delivery = deliveryOf(outcome);
  const code = delivery.result === "delivered" ? undefined : errorCodeIn(bodyIn(outcome));
  return code ? { ...delivery, detail: `${delivery.detail} Slack's error is ${code}.` } : delivery;
}

function callFor(gate: Gate, { timezone }: Policy, channel: Channel, notice: Notice, createdAt: number): Call {
  const message = messageFor(notice, { publicUrl: gate.publicUrl, timezone });
  if (channel.type !== "email") {
    const format = { slack: slackBody, ntfy: ntfyBody, webhook: webhookBody }[channel.type];
    return httpCall(channel.connector, format(message, iso(createdAt)));
  }
  const { connector, to } = channel;
  return {
    type: "smtp",
    connector: connector.name,
    server: connector.name,
    from: connector.from,
    to: to.map(({ header }) => header),
    recipients: [...new Set(to.map(({ address }) => address.toLowerCase()))],
    ...{ cc: [], bcc: [], replyTo: [], html: null },
    ...mailOf(message),
  };
}

/** Sends once, and ends within the connector's `timeoutMs`. */
export async function sendNotice(
  gate: Gate,
  policy: Policy,
  channel: Channel,
  notice: Notice,
  { id, createdAt }: Envelope,
): Promise<Delivery> {
  const call = callFor(gate, policy, channel, notice, createdAt);
  const outcome = await gate.transports.send(channel.connector, call, { requestId: id, readOnly: false });
  return channel.type === "slack" ? slackDelivery(outcome) : deliveryOf(outcome);
}
