import type { Dispatcher } from "undici";
import { callCredentialMasks, maskQuery } from "@/lib/calls/credentials";
import type { Call, HttpConnector, McpHttpConnector } from "@/lib/model/types/call";
import { Unsendable } from "./channel";
import { expand, loginOf, misconfigured } from "./secrets";

/** Other characters have no agreed encoding in a header, and a line break would start a new one. */
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

const PATH_AND_QUERY = /^(?:[/?][\x21-\x7e]*)?$/;

export function headersOf(
  connector: HttpConnector | McpHttpConnector,
  address: URL,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const headers: Record<string, string> = { "user-agent": "holdpoint" };
  const login = loginOf(address);
  if (login) headers.authorization = `Basic ${Buffer.from(`${login.user}:${login.pass}`).toString("base64")}`;
  for (const [name, template] of Object.entries(connector.headers)) {
    const value = expand(template, env);
    if (!HEADER_VALUE.test(value)) {
      throw misconfigured(connector, `its header ${name} has a line break or a character outside ASCII`, template);
    }
    headers[name.toLowerCase()] = value;
  }
  return headers;
}

/** Secrets go into the connector's own text, once. Whatever a call adds to that is sent as it stands. */
export function requestBuilder(
  connector: HttpConnector,
  address: URL,
  env: NodeJS.ProcessEnv,
): (call: Call, requestId: string) => Dispatcher.DispatchOptions {
  if (address.href.includes("?")) throw misconfigured(connector, "its baseUrl has a query", connector.baseUrl);
  const shownBase = connector.baseUrl.replace(/\/+$/, "");
  const basePath = address.pathname.replace(/\/+$/, "");
  const fixedHeaders = headersOf(connector, address, env);
  const shownQuery = maskQuery(connector).join("&");
  const query = Object.entries(connector.query ?? {})
    .map(([name, template]) => `${name}=${encodeURIComponent(expand(template, env))}`)
    .join("&");
  const credentials = new Map(callCredentialMasks(connector).map(([sent, shown]) => [shown, sent]));
  const unmask = (text: string): string =>
    credentials.size === 0 ? text : text.replace(/(?<=[?&])[^&]+/g, (shown) => credentials.get(shown) ?? shown);
  return (call, requestId) => {
    const rest = call.type === "http" && call.url.startsWith(shownBase) ? call.url.slice(shownBase.length) : null;
    if (call.type !== "http" || rest === null || !PATH_AND_QUERY.test(rest) || !rest.endsWith(shownQuery)) {
      throw new Unsendable("invalid_call", `Nothing was sent: the call is not a valid URL under ${connector.name}.`);
    }
    const headers = { "content-type": call.headers["content-type"], ...fixedHeaders, "idempotency-key": requestId };
    const path = basePath + unmask(rest.slice(0, rest.length - shownQuery.length)) + query;
    return { method: call.method, path: path.startsWith("/") ? path : `/${path}`, headers, body: call.body };
  };
}
