import { REDACTED } from "@/lib/model/secrets";
import type { CommandConnector, Connector, HttpConnector } from "@/lib/model/types/call";

/** `${secret.NAME}`, with NAME in group 1. It is global, so use it with `replace`, `matchAll` or `search`. */
export const SECRET_REFERENCE = /\$\{secret\.([A-Za-z0-9_]+)\}/g;

const CREDENTIAL_HEADER = /auth|cookie|token|secret|key|passw|credential|signature|session|jwt/i;
/** One item of a header's value, apart from a scheme such as `Bearer` before it. */
const HEADER_ITEM = /(^(?:Basic|Bearer|Bot|Token|(?:Api-?)?Key|OAuth|SSWS) +(?=[^\s,;]))?([^\s,;][^,;]*)/gi;
/** URL parsers end the password at the last `@`. */
const URL_PASSWORD = /^([^/]*\/\/[^:]*:)(.+)(?=@)/g;
/** The name of a variable or an option. */
const CREDENTIAL_NAME = /(?:token|secret|key|pass|passwd|password)$/i;
/** As in `?api_key=VALUE` and `--token=VALUE`. */
const ASSIGNMENT = /((?:token|secret|key|pass|passwd|password)=)([^&\s]+)/gi;
const IN_ADDRESS = [URL_PASSWORD, ASSIGNMENT];
const WHOLE = /^()(.+)/gs;

/**
 * A call's query also holds ordinary values, such as `author=ann` and `key=SHOP-12`. So the name must be a credential's
 * beyond doubt, or else the value must be as long as a key.
 */
const SURE_PARAMETER = /[\w.-]*(?:(?:api|access|auth|app|subscription)[_.-]?key|secret|passw(?:or)?d|signature|token)/;
const PAGING_PARAMETER = /[\w.-]*(?:page|next|sync|continuation)[_.-]?token/;
const CALL_PARAMETER = new RegExp(
  `(?<=[?&])(?!${PAGING_PARAMETER.source}=)` +
    `(${SURE_PARAMETER.source}=(?=[^&]{6})|(?:key|auth|sig|code|appid)=(?=[^&]{16}))` +
    String.raw`([\w.~!$()*+,;=:@/%-]+)(?=&|\s*$)`,
  "gi",
);

export function hasSecretReference(text: string): boolean {
  return text.search(SECRET_REFERENCE) >= 0;
}

/** The texts of a connector that may hold `${secret.NAME}`. */
export function templatesOf(connector: Connector): string[] {
  if ("command" in connector) return Object.values(connector.env);
  const signing = (connector.type === "http" && connector.endpoint?.signingSecret) || [];
  const headers = "headers" in connector ? Object.values(connector.headers) : [];
  const query = connector.type === "http" ? Object.values(connector.query ?? {}) : [];
  return [addressTemplate(connector), ...headers, ...query].concat(signing);
}

export function addressTemplate(connector: Exclude<Connector, CommandConnector>): string {
  return connector.type === "http" ? connector.baseUrl : connector.url;
}

/** The names of the secrets that a connector reads, each once. */
export function secretNames(connector: Connector): string[] {
  const references = templatesOf(connector).join("\n").matchAll(SECRET_REFERENCE);
  return [...new Set(Array.from(references, (reference) => reference[1] as string))];
}

/** A header's value as agents and reviewers may see it. */
export function maskHeader(name: string, value: string): string {
  return namesCredential(name) ? mask(value, HEADER_ITEM) : value;
}

/** Whether a header or a parameter of this name is taken to hold a credential. */
export function namesCredential(name: string): boolean {
  return CREDENTIAL_HEADER.test(name);
}

/** A connector's own parameters as agents and reviewers may see them, each `name=value`. */
export function maskQuery({ query = {} }: HttpConnector): string[] {
  return Object.entries(query).map(([name, value]) => `${name}=${mask(value, WHOLE)}`);
}

/** The parameters of an action's call that spell out a credential, each `name=value`. */
export function credentialParameters(call: string): string[] {
  return call.match(CALL_PARAMETER) ?? [];
}

/** An action's call as readers of the policy may see it. */
export function maskCall(call: string): string {
  return mask(call, CALL_PARAMETER);
}

/**
 * Each credential of the connector's calls, and the parameter that stands for it until the call is sent. Several of
 * one name are numbered. No payload can pass for a stand-in, since a payload's brackets are percent-encoded.
 */
export function callCredentialMasks({ callCredentials = [] }: HttpConnector): [sent: string, shown: string][] {
  const counts = new Map<string, number>();
  return callCredentials.map((parameter) => {
    const name = parameter.slice(0, parameter.indexOf("="));
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return [parameter, `${name}=${REDACTED}${count > 1 ? count : ""}`];
  });
}

/** A server's URL as agents and reviewers may see it. */
export function maskUrl(url: string): string {
  return mask(url, URL_PASSWORD);
}

/** An address or a command's argument as agents and reviewers may see it. */
export function maskAddress(text: string): string {
  return maskWith(text, IN_ADDRESS);
}

export function maskArguments(command: string[]): string[] {
  return command.map((word, index) => maskWith(word, inArgument(command, index)));
}

function inArgument(command: string[], index: number): RegExp[] {
  const previous = command[index - 1] ?? "";
  return /^-[\w-]+$/.test(previous) && CREDENTIAL_NAME.test(previous) ? [WHOLE] : IN_ADDRESS;
}

/** Each text of a connector that may hold a credential, with the patterns that find one in it. */
function placesOf(connector: Connector): [text: string, patterns: RegExp[]][] {
  if (connector.type === "smtp") return [[connector.url, [URL_PASSWORD]]];
  if ("command" in connector) {
    const { command, env } = connector;
    return [
      ...command.map((word, index): [string, RegExp[]] => [word, inArgument(command, index)]),
      ...Object.entries(env).map(([name, value]): [string, RegExp[]] => [
        value,
        CREDENTIAL_NAME.test(name) ? [WHOLE] : IN_ADDRESS,
      ]),
    ];
  }
  const headers = Object.entries(connector.headers).filter(([name]) => namesCredential(name));
  const places = headers.map(([, value]): [string, RegExp[]] => [value, [HEADER_ITEM]]);
  if (connector.type === "mcp") return [...places, [connector.url, IN_ADDRESS]];
  return [
    ...places,
    ...Object.values(connector.query ?? {}).map((value): [string, RegExp[]] => [value, [WHOLE]]),
    ...(connector.callCredentials ?? []).map((parameter): [string, RegExp[]] => [`?${parameter}`, [CALL_PARAMETER]]),
  ];
}

/** The credentials that were typed into the policy instead of being referred to, as they stand there. */
export function literalCredentials(connector: Connector): string[] {
  return placesOf(connector)
    .flatMap(([text, patterns]) => patterns.flatMap((pattern) => [...text.matchAll(pattern)]))
    .flatMap((match) => match[2] ?? [])
    .filter((value) => !hasSecretReference(value));
}

/** The texts of a connector that may hold a credential, each beside the form in which it may be shown. */
export function maskedTexts(connector: Connector): [text: string, shown: string][] {
  return placesOf(connector).map(([text, patterns]) => [text, maskWith(text, patterns)]);
}

function maskWith(text: string, patterns: RegExp[]): string {
  return patterns.reduce(mask, text);
}

function mask(text: string, pattern: RegExp): string {
  return text.replace(pattern, (whole, before: string | undefined, value: string) =>
    hasSecretReference(value) ? whole : `${before ?? ""}${REDACTED}`,
  );
}
