import { z } from "zod";
import { hasSecretReference, literalCredentials, maskedTexts } from "@/lib/calls/credentials";
import { Invalid } from "@/lib/calls/invalid";
import { MAX_RECIPIENTS } from "@/lib/calls/mail";
import { type Mailbox, parseMailboxes } from "@/lib/calls/mailbox";
import { readHeader, readMcpUrl, readSender, readSmtpUrl } from "@/lib/calls/settings";
import { type Timetable, timetableOf } from "@/lib/guards/schedule";
import { NTFY_TOPIC_PATH } from "@/lib/messages/formats";
import { agentName } from "@/lib/model/input";
import { MINUTE, SECOND } from "@/lib/model/time";
import type { Connector, HttpConnector, SmtpConnector } from "@/lib/model/types/call";
import type { ChannelEvent } from "@/lib/model/types/channel";
import { choice, duration, mapping, oneOrMore, orOff, reading, section, text } from "./fields";
import { matchesName } from "./names";
import type { Source } from "./source";

export type Channel = {
  name: string;
  events: ChannelEvent[];
  /** It is a program that has named its events, so hourly ones are no surprise to it. */
  takesEach?: boolean;
} & (
  | { type: "email"; connector: SmtpConnector; to: Mailbox[] }
  | { type: "slack" | "ntfy" | "webhook"; connector: HttpConnector }
);

export interface Notifications {
  /** By their exact name. */
  channels: Map<string, Channel>;
  /** Null when it is off, or no channel asks for it. */
  digest: Timetable | null;
  heartbeat: { connector: HttpConnector; everyMs: number } | null;
}

export const EVENTS: ChannelEvent[] = [
  "request.held",
  "request.expiring",
  "request.escalated",
  "request.expired",
  "request.needs_attention",
  "limit.near",
  "limit.reached",
  "run.stopped",
  "job.succeeded",
  "job.failed",
  "job.silent",
  "job.recovered",
  "gate.was_down",
  "gate.set_aside",
  "audit.checkpoint",
  "audit.unsigned",
  "digest",
];

/** Standard Webhooks asks for 15 to 30 seconds. */
const TIMEOUT_MS = 15 * SECOND;

function readAddress(address: string): string {
  if (/^[^/]*\/\/[^/?#]*@/.test(address))
    throw new Invalid("must not hold a user or password; put the whole URL into a secret");
  return readMcpUrl(address);
}

function readTopicUrl(address: string): string {
  readAddress(address);
  if (hasSecretReference(address) || NTFY_TOPIC_PATH.test(new URL(address).pathname)) return address;
  throw new Invalid('must end in the topic: 1 to 64 letters, digits, "-" and "_", as in https://ntfy.example.com/ops');
}

function readSigningSecret(secret: string): string {
  if (/^(whsec_)?\$\{secret\.\w+\}$/.test(secret)) return secret;
  const [, key = ""] = /^whsec_([A-Za-z0-9+/]+=*)$/.exec(secret) ?? [];
  if (key.length >= 32 && key.length % 4 === 0) return secret;
  throw new Invalid("must be ${secret.NAME}, or whsec_ and the base64 of at least 24 random bytes");
}

function readRecipients(value: unknown): Mailbox[] {
  const lines = [value].flat();
  const isText = lines.every((line) => typeof line === "string");
  if (isText && lines.some((line) => line.includes("${"))) throw new Invalid("cannot hold ${…}; write the addresses");
  const mailboxes = isText ? lines.flatMap((line) => parseMailboxes(line, [])) : [];
  if (mailboxes.length > 0 && mailboxes.length <= MAX_RECIPIENTS) return mailboxes;
  throw new Invalid(`must be an address, or a list of up to ${MAX_RECIPIENTS}`);
}

const CLOCK_TIME = /^([01]?\d|2[0-3]):([0-5]\d)$/;

function readClockTime(value: unknown): string {
  const [, hour, minute] = CLOCK_TIME.exec(typeof value === "string" ? value : "") ?? [];
  if (hour === undefined) throw new Invalid('must be a time of day such as "07:30"');
  return `${Number(minute)} ${Number(hour)} * * *`;
}

const type = choice(["email", "slack", "ntfy", "webhook"]);
const address = text.transform(reading(readAddress));
const events = z
  .array(
    choice([...EVENTS, "request.*", "limit.*", "job.*", "audit.*"]),
    "must be a list such as [request.held, job.*]",
  )
  .min(1, "must not be an empty list, which would send nothing")
  .transform((patterns) => EVENTS.filter((event) => matchesName(patterns, event)))
  .default(EVENTS);

const TYPED = z.object({ type }, { error: "must be a mapping with a type, such as {type: slack, url: …}" });

const EMAIL = section({
  type,
  connector: text.optional(),
  url: text.transform(reading(readSmtpUrl)).optional(),
  from: text.transform(reading(readSender)).optional(),
  to: z.unknown().meta(oneOrMore()).transform(reading(readRecipients)),
  events,
});

const OVER_HTTP = {
  slack: section({ type, url: address, events }),
  webhook: section({ type, url: address, secret: text.transform(reading(readSigningSecret)), events }),
  ntfy: section({
    type,
    url: text.transform(reading(readTopicUrl)),
    token: text.transform(reading((token) => readHeader("Authorization", token, []))).optional(),
    events,
  }),
};

export const CHANNEL_SHAPES = { email: EMAIL, ...OVER_HTTP };

type OverHttp = { url: string; secret?: string; token?: string; events: ChannelEvent[] };

export const NOTIFICATION_KEYS = {
  channels: mapping.nullish(),
  digest: orOff(
    z.unknown().meta({ type: "string", pattern: CLOCK_TIME.source }).transform(reading(readClockTime)),
    null,
  ).optional(),
  heartbeat: section({
    url: address,
    every: duration("1d")
      .refine((ms) => ms >= SECOND, "must be 1s or more")
      .default(MINUTE),
  }).optional(),
};

/** `name` has a space, so that it is no connector's of the policy. */
function endpointAt(name: string, baseUrl: string, endpoint: HttpConnector["endpoint"], token?: string): HttpConnector {
  const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};
  return { type: "http", name, baseUrl, endpoint, headers, encoding: "json", timeoutMs: TIMEOUT_MS, concurrency: 1 };
}

function readEmail(source: Source, name: string, value: unknown, known: Map<string, Connector>): Channel | undefined {
  const path = ["channels", name];
  const settings = source.read(EMAIL, value, path);
  if (!settings) return undefined;
  if ((settings.connector === undefined) === (settings.url === undefined))
    return void source.fault(path, "needs either the url of a mail server or the name of an smtp connector");
  const named = settings.connector === undefined ? undefined : known.get(settings.connector);
  const shared = named?.type === "smtp" ? named : undefined;
  const [url, from] = [settings.url ?? shared?.url, settings.from ?? shared?.from];
  if (url === undefined) return void source.fault([...path, "connector"], "must name an smtp connector");
  if (from === undefined) return void source.fault([...path, "from"], "is required beside a url");
  const server = { name: `the channel ${name}`, url, from, timeoutMs: 2 * TIMEOUT_MS, concurrency: 1 };
  return { name, type: "email", events: settings.events, to: settings.to, connector: { type: "smtp", ...server } };
}

function readChannel(source: Source, name: string, value: unknown, known: Map<string, Connector>): Channel | undefined {
  const path = ["channels", name];
  source.read(agentName, name, path);
  const kind = source.read(TYPED, value, path)?.type;
  if (kind === undefined) return undefined;
  if (kind === "email") return readEmail(source, name, value, known);
  const settings = source.read<OverHttp>(OVER_HTTP[kind], value, path);
  if (!settings) return undefined;
  const endpoint = { signingSecret: settings.secret, topicInBody: kind === "ntfy" };
  const connector = endpointAt(`the channel ${name}`, settings.url, endpoint, settings.token);
  const takesEach = kind === "webhook" && "events" in (value as object);
  return { name, type: kind, events: settings.events, takesEach, connector };
}

export function readNotifications(
  source: Source,
  declared: Record<string, unknown>,
  settings: { digest?: string | null; heartbeat?: { url: string; every: number }; timezone?: string },
  connectors: Map<string, Connector>,
): Notifications {
  const channels = new Map<string, Channel>();
  for (const [name, value] of source.entriesIgnoringCase("channels", declared, "channel")) {
    const channel = readChannel(source, name, value, connectors);
    if (channel) channels.set(name, channel);
  }
  const { digest: cron = readClockTime("07:30"), heartbeat, timezone = "UTC" } = settings;
  const isWanted = [...channels.values()].some((channel) => channel.events.includes("digest"));
  return {
    channels,
    digest: cron !== null && isWanted ? timetableOf({ cron, timezone }) : null,
    heartbeat: heartbeat
      ? { connector: endpointAt("the heartbeat's monitor", heartbeat.url, {}), everyMs: heartbeat.every }
      : null,
  };
}

/** With Slack, ntfy and monitors, knowing the path is all the permission there is. */
export function maskEndpoint(url: string): string {
  return url.replace(/^(https?:\/\/[^/?]*[/?])(.+)/i, (whole, origin: string, rest: string) =>
    hasSecretReference(rest) ? whole : `${origin}[redacted]`,
  );
}

/** The texts of the policy that may hold a channel's credential, each beside the form in which it may be shown. */
export function maskedChannelTexts({
  channels,
  heartbeat,
}: Omit<Notifications, "digest">): [text: string, shown: string][] {
  return [...channels.values(), ...(heartbeat ? [heartbeat] : [])].flatMap(({ connector }): [string, string][] => {
    if (connector.type === "smtp") return maskedTexts(connector);
    const secret = connector.endpoint?.signingSecret;
    const literals = [...literalCredentials(connector), ...(secret && !hasSecretReference(secret) ? [secret] : [])];
    const hidden = literals.map((literal): [string, string] => [literal, "[redacted]"]);
    return [[connector.baseUrl, maskEndpoint(connector.baseUrl)], ...hidden];
  });
}
