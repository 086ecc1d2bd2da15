import { unescape as percentDecode } from "node:querystring";
import { addressTemplate, SECRET_REFERENCE, secretNames, templatesOf } from "@/lib/calls/credentials";
import type { CommandConnector, Connector } from "@/lib/model/types/call";
import { Unsendable } from "./channel";

const PREFIX = "HOLDPOINT_SECRET_";

/** A path or query value of a secret URL counts as a token from this length on; `/v1` is none. */
const MIN_TOKEN_LENGTH = 16;

/** `Bearer TOKEN`, or `user:password` with a password that is too long to be a port. */
const PREFIXED_TOKEN = /^(?:(?:bearer|token) +|[^\s:]+:(?=\S{8}))(\S+)$/i;

type Addressed = Exclude<Connector, CommandConnector>;

/** The variables that a connector reads, each once. */
export function variablesOf(connector: Connector): string[] {
  return secretNames(connector).map((name) => PREFIX + name);
}

/** The secrets that are set, by the NAME of `${secret.NAME}`. */
export function secretsByName(env: NodeJS.ProcessEnv): Map<string, string> {
  return new Map(
    Object.entries(env).flatMap(([name, value]) =>
      name.startsWith(PREFIX) && value ? [[name.slice(PREFIX.length), value]] : [],
    ),
  );
}

/** Fills in secrets in one pass, so a value that looks like a reference stays as it is. Only for policy text. */
export function expand(template: string, env: NodeJS.ProcessEnv, encode: (value: string) => string = String): string {
  return template.replace(SECRET_REFERENCE, (_reference, name: string) => encode(env[PREFIX + name] ?? ""));
}

export interface Login {
  user: string;
  pass: string;
}

export function loginOf(url: URL): Login | null {
  if (!url.username && !url.password) return null;
  return { user: percentDecode(url.username), pass: percentDecode(url.password) };
}

/** The connector's address with its secrets filled in. */
export function addressOf(connector: Addressed, env: NodeJS.ProcessEnv): URL {
  const template = addressTemplate(connector);
  // A password with a slash or a question mark would otherwise end the authority early and name another host.
  const userinfo = /^[a-z]+:\/\/[^/?#]*@/i.exec(template)?.[0] ?? "";
  const text = expand(userinfo, env, encodeURIComponent) + expand(template.slice(userinfo.length), env);
  const url = /[\s\p{Cc}#]/u.test(text) ? null : URL.parse(text);
  const schemes = connector.type === "smtp" ? ["smtp:", "smtps:"] : ["http:", "https:"];
  if (url?.hostname && schemes.includes(url.protocol)) return url;
  throw misconfigured(connector, `its address is not a valid ${schemes.join("// or ")}// URL`, template);
}

/** `template` is the faulty text of the policy; the message names the variables in it. */
export function misconfigured(connector: Connector, problem: string, template: string): Unsendable {
  const variables = variablesOf(connector).filter((name) => template.includes(`.${name.slice(PREFIX.length)}}`));
  const source = variables.length > 0 ? variables.join(" and ") : "the policy";
  return new Unsendable("invalid_connector", `Nothing was sent to ${connector.name}: ${problem}; check ${source}.`);
}

/** A login also travels as one string: `user:pass` in Basic auth, and divided by NUL in AUTH PLAIN. */
function loginParts({ user, pass }: Login): string[] {
  return [pass || user, `${user}:${pass}`, `${user}\0${pass}`];
}

function basicParts(header: string): string[] {
  const token = /^basic +([\w+/=-]+)$/i.exec(header.trim())?.[1] ?? "";
  const [, user, pass] = /^([^:]*):(.*)$/.exec(Buffer.from(token, "base64").toString()) ?? [];
  return user === undefined || pass === undefined ? [] : [token, ...loginParts({ user, pass })];
}

/** A secret, and the parts of it that a target might echo alone. */
export function withParts(secret: string): string[] {
  const value = secret.trim();
  const url = value.includes("://") ? URL.parse(value) : null;
  if (!url) return [value, PREFIXED_TOKEN.exec(value)?.[1] ?? "", ...basicParts(value)];
  const login = loginOf(url);
  const tokens = [url.pathname.replace(/\/$/, ""), ...url.pathname.split("/"), ...url.searchParams.values()];
  return [value, ...(login ? loginParts(login) : []), ...tokens.filter((token) => token.length >= MIN_TOKEN_LENGTH)];
}

export function environmentSecrets(env: NodeJS.ProcessEnv): string[] {
  return [...secretsByName(env).values()].flatMap(withParts);
}

/** Credentials that take their form only once the connector's text and its secrets are put together. */
export function composedSecrets(connector: Connector, address: URL, env: NodeJS.ProcessEnv): string[] {
  const login = loginOf(address);
  const basic = templatesOf(connector).flatMap((template) => basicParts(expand(template, env)));
  return [...(login ? loginParts(login) : []), ...basic];
}

/** The host as a socket takes it: an IPv6 address without its brackets. */
export function hostOf(address: URL): string {
  return address.hostname.replace(/^\[|\]$/g, "");
}
