import { hasSecretReference, namesCredential, SECRET_REFERENCE } from "./credentials";
import { Invalid } from "./invalid";
import { parseMailboxes } from "./mailbox";

// No message here quotes a URL's or a header's value, since it may hold a credential.

const TRANSPORT_HEADERS =
  /^(host|content-length|idempotency-key|transfer-encoding|content-encoding|accept-encoding|connection|keep-alive|proxy-connection|upgrade|expect|te|trailer|mcp-(session-id|protocol-version|method|name))$/i;

/** An HTTP connector's `baseUrl` as a URL parser would write it, without a slash at the end. */
export function readBaseUrl(text: string): string {
  const { url, sample } = parseUrl(text, ["https:", "http:"]);
  refuseLogin(url);
  if (/[?#]/.test(sample)) {
    throw new Invalid('must not have a query or "#"; a query belongs in the action\'s call, and a key under "query"');
  }
  if (/[{}]/.test(sample)) throw new Invalid("cannot take a {field}; that belongs in the action's call");
  if (!hasSecretReference(text)) return trimSlashes(url.href);
  if (trimSlashes(url.href) !== trimSlashes(sample)) {
    throw new Invalid("must be written as it is sent: host in lower case, no default port, path percent-encoded");
  }
  return trimSlashes(text);
}

/** An MCP endpoint, which is called exactly as it is written. */
export function readMcpUrl(text: string): string {
  const { url, sample } = parseUrl(text, ["https:", "http:"]);
  refuseLogin(url);
  if (sample.includes("#")) throw new Invalid('must not have a "#"');
  return text;
}

function refuseLogin({ username, password }: URL): void {
  if (username !== "" || password !== "") {
    throw new Invalid('must not hold a user or password; use a header, such as Authorization: "Basic ${secret.NAME}"');
  }
}

/** One word of an MCP connector's command. */
export function readArgument(text: string): string {
  if (text.includes("${")) {
    throw new Invalid("cannot hold ${…}: every user of the machine can read a command line, so put secrets under env");
  }
  return withoutNul(text);
}

/** Checks one of the variables that an MCP connector gives its command. */
export function readVariable(name: string, value: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new Invalid('must be named with letters, digits and "_"');
  checkReferences(value);
  return withoutNul(value);
}

function withoutNul(text: string): string {
  if (text.includes("\0")) throw new Invalid("must not hold a NUL character");
  return text;
}

export function readSmtpUrl(text: string): string {
  const { url } = parseUrl(text, ["smtp:", "smtps:"]);
  if (url.hostname === "" || url.pathname.length > 1 || url.hash !== "") {
    throw new Invalid("must look like smtp://user:password@host:port, with the password percent-encoded");
  }
  if (!["", "?requireTLS=true", "?ignoreTLS=true"].includes(url.search)) {
    throw new Invalid("may only end in ?requireTLS=true or ?ignoreTLS=true");
  }
  return text;
}

/** The sender, as it is written in the header. */
export function readSender(text: string): string {
  if (text.includes("${")) throw new Invalid("cannot hold ${…}: reviewers must see the sender");
  const [sender, ...others] = parseMailboxes(text, []);
  if (!sender || others.length > 0) throw new Invalid("must be one address, such as Support <support@example.com>");
  return sender.header;
}

/** Checks one of a connector's headers, given the names of those before it. */
export function readHeader(name: string, value: string, earlier: string[]): string {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new Invalid("is not a valid header name");
  if (TRANSPORT_HEADERS.test(name)) throw new Invalid("is a header that Holdpoint manages itself; remove it");
  if (earlier.some((other) => other.toLowerCase() === name.toLowerCase())) {
    throw new Invalid("occurs twice; header names ignore case");
  }
  if (!/^[\t\x20-\x7e]*$/.test(value.trim())) throw new Invalid("must be one line of printable ASCII");
  checkReferences(value);
  return value.trim();
}

/** Checks one of an HTTP connector's own parameters. A plain value would be redacted from every answer. */
export function readParameter(name: string, value: string): string {
  if (!/^[\w.~[\]-]+$/.test(name)) throw new Invalid('must be named with letters, digits, "_", "-", "." and brackets');
  if (!/^[\x21-\x7e]+$/.test(value)) throw new Invalid("must be printable ASCII without spaces");
  checkReferences(value);
  if (!hasSecretReference(value) && !namesCredential(name)) {
    throw new Invalid("must be written as ${secret.NAME}; a parameter that is no secret belongs in the action's call");
  }
  return value;
}

function checkReferences(text: string): void {
  if (/\$\{|\{\s*secrets?\.|\$secrets?\./i.test(text.replace(SECRET_REFERENCE, ""))) {
    throw new Invalid('has a malformed reference; write ${secret.NAME}, with letters, digits and "_" in NAME');
  }
}

/** Parses a URL with a stand-in for each secret. One at the start stands for the scheme and host. */
function parseUrl(text: string, protocols: string[]): { url: URL; sample: string } {
  checkReferences(text);
  const sample = text.replace(SECRET_REFERENCE, (_reference, _name, offset: number) => {
    if (offset === 0) return `${protocols[0]}//secret`;
    return text[offset - 1] === ":" ? "1" : "secret";
  });
  const schemes = protocols.map((protocol) => `${protocol}//`);
  if (
    /\s/.test(sample) ||
    !schemes.some((scheme) => sample.toLowerCase().startsWith(scheme)) ||
    !URL.canParse(sample)
  ) {
    throw new Invalid(`must be a URL that starts with ${schemes.join(" or ")}, or \${secret.NAME}`);
  }
  return { url: new URL(sample), sample };
}

function trimSlashes(url: string): string {
  return url.replace(/(?<!\/)\/+$/, "");
}
