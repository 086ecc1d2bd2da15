import { REDACTED } from "@/lib/model/secrets";
import type { Connector, HttpConnector } from "@/lib/model/types/call";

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

export function hasSecretReference(text: string): boolean {
  return text.search(SECRET_REFERENCE) >= 0;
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
  return [...places, ...Object.values(connector.query ?? {}).map((value): [string, RegExp[]] => [value, [WHOLE]])];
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
