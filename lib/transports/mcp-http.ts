import { StringDecoder } from "node:string_decoder";
import {
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  SdkErrorCode,
  SdkHttpError,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import type { Pool } from "undici";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import type { McpHttpConnector, Outcome } from "@/lib/model/types/call";
import { type Channel, type Limit, outcome, reach, unanswered } from "./channel";
import { type HttpAnswer, httpOutcome, rawBody } from "./http-answer";
import { decodeText } from "./http-body";
import { exchange as dispatch, openConnections, type Silence } from "./http-pool";
import { headersOf } from "./http-request";
import { McpChannel } from "./mcp";
import { tooLarge } from "./mcp-answer";
import { type Exchange, Wire } from "./mcp-wire";
import type { Redactor } from "./redactor";

/** For what nobody waits for: the end of a stream that has answered, a notification, the end of a session. */
const LINGER_MS = 1000;

interface Endpoint {
  name: string;
  pool: Pool;
  path: string;
  headers: Record<string, string>;
  redactor: Redactor;
}

function isStream({ status, headers }: HttpAnswer): boolean {
  return status === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));
}

/** Streamable HTTP: each message is a POST, and its answer is JSON or a stream of events. */
class HttpWire extends Wire {
  sessionId: string | undefined;
  #version: string | undefined;
  readonly #limits = new Set<Limit>();
  #closed = false;

  constructor(private readonly endpoint: Endpoint) {
    super();
  }

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.#version = version;
  }

  #headers(message?: JSONRPCMessage): Record<string, string> {
    const headers: Record<string, string> = { ...this.endpoint.headers };
    if (this.sessionId) headers["mcp-session-id"] = this.sessionId;
    if (this.#version) headers["mcp-protocol-version"] = this.#version;
    if (!message || !("method" in message)) return headers;
    const version = message.params?._meta?.[PROTOCOL_VERSION_META_KEY];
    if (typeof version !== "string") return headers;
    headers["mcp-protocol-version"] = version;
    headers["mcp-method"] = message.method;
    if (message.method === "tools/call") headers["mcp-name"] = String(message.params?.name);
    return headers;
  }

  protected async write(
    body: string,
    message: JSONRPCMessage,
    exchange: Exchange | undefined,
    extraHeaders: TransportSendOptions["headers"],
  ): Promise<void> {
    const limit = exchange?.limit ?? {};
    if (this.#closed || limit.reached) throw new Error("The session was closed.");
    const id = "method" in message && "id" in message ? message.id : undefined;
    const opensSession = "method" in message && message.method === "initialize";
    let answered = false;
    let timer: NodeJS.Timeout | undefined;
    // The next request may put its own end in the place of this one's.
    const own: Limit = {};
    limit.onReached = (why) => reach(own, why);
    const receive = (text: string): void => {
      if (this.receive(text) !== id || id === undefined || answered) return;
      answered = true;
      timer = setTimeout(reach, LINGER_MS, own, "timeout");
    };
    const decoder = new StringDecoder();
    const events = createParser({ onEvent: ({ data }) => receive(data) });
    const { pool, path } = this.endpoint;
    const request = { method: "POST", path, headers: { ...extraHeaders, ...this.#headers(message) }, body };

    this.#limits.add(own);
    const ending = await dispatch(pool, request, own, {
      sending() {
        if (exchange) exchange.sent = true;
      },
      receiving: (answer, chunk) => {
        if (opensSession) this.sessionId = answer.headers["mcp-session-id"]?.toString();
        if (isStream(answer)) events.feed(decoder.write(chunk));
      },
    });
    this.#limits.delete(own);
    const text = "status" in ending && !isStream(ending) ? (decodeText(rawBody(ending)) ?? "") : "";
    const accepted = "status" in ending && ending.status < 300;
    if (accepted) receive(text);
    clearTimeout(timer);
    if (answered || (accepted && id === undefined)) return;

    this.failure = this.#failure(ending, exchange?.readOnly ?? false);
    if (exchange) exchange.failure = this.failure;
    if (!("status" in ending) || accepted) throw new Error(this.failure.detail);
    const { status } = ending;
    // The protocol says 404 for a session that is gone. Many servers, the reference ones among them, say 400.
    const forgotten = this.sessionId !== undefined && (status === 404 || (status === 400 && /session/i.test(text)));
    if (exchange) exchange.sessionLost = forgotten;
    // The SDK tells from this error which revision the upstream speaks.
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, this.failure.detail, { status, text });
  }

  #failure(ending: HttpAnswer | Silence, readOnly: boolean): Outcome {
    const { name, redactor } = this.endpoint;
    if (!("status" in ending)) return unanswered(name, ending.cause, ending.sent);
    if (ending.status >= 300) return { ...httpOutcome(name, ending, { readOnly }, redactor), head: undefined };
    if (ending.chunks.reduce((bytes, { length }) => bytes + length, 0) >= MAX_BODY_BYTES)
      return tooLarge(name, readOnly);
    if (!isStream(ending) && !ending.truncated && ending.chunks.length > 0) {
      const detail = `The answer of ${name} is not an MCP response; the call may have run. Check its url.`;
      return outcome("unclear_answer", "not_mcp", detail);
    }
    return outcome("no_answer", "connection_lost", `${name} sent no MCP response; the call may have run.`);
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    for (const limit of this.#limits) reach(limit, "shutdown");
    this.onclose?.();
    if (!this.sessionId) return;
    const { pool, path } = this.endpoint;
    const limit: Limit = {};
    const timer = setTimeout(reach, LINGER_MS, limit, "timeout");
    await dispatch(pool, { method: "DELETE", path, headers: this.#headers() }, limit);
    clearTimeout(timer);
  }
}

export function openMcpHttp(
  connector: McpHttpConnector,
  address: URL,
  env: NodeJS.ProcessEnv,
  redactor: Redactor,
): Channel {
  const headers = {
    ...headersOf(connector, address, env),
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const { pool, close } = openConnections(address, connector.timeoutMs);
  const endpoint = { name: connector.name, pool, path: address.pathname + address.search, headers, redactor };
  return new McpChannel(connector, () => new HttpWire(endpoint), redactor, close);
}
