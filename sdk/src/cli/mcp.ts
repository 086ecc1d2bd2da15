// Bridges a client's standard input and output to `/mcp`. Messages pass as the text they are, so every digit survives.

import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { objectIn } from "../fields";
import { askedPauseMs, NEVER_SENT, open, readSettings, type Settings } from "../http";

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: unknown; requestId?: string | number; _meta?: Record<string, unknown> };
}

/** The gate answers within 55 seconds, and clients give up after 60. */
const ANSWER_WITHIN_MS = 58_000;
/** A busy gate is asked again for this long, which leaves time for its usual wait of 40 seconds. */
const RETRY_MS = 8_000;
const UNKNOWN_FATE = "Holdpoint may have received the call. Make the very same call again to learn what became of it.";

class Fault extends Error {
  constructor(
    message: string,
    /** The gate certainly recorded nothing. */
    readonly unsent: boolean,
  ) {
    super(message);
  }
}

/** As the protocol spells a value that is not safe in a header. */
function headerValue(text: string): string {
  return /^(?!=\?)[!-~]([ -~]*[!-~])?$/.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

class Bridge {
  /** What `initialize` agreed on. A client of the 2026 revision names its version in each request instead. */
  #version: string | undefined;
  readonly #inFlight = new Map<string | number, AbortController>();

  constructor(
    private readonly settings: Settings,
    private readonly path: string,
    private readonly run: string | undefined,
  ) {}

  async pass(line: string): Promise<void> {
    const message: Message | undefined = objectIn(line);
    if (!message)
      return write({ id: null, error: { code: -32700, message: "A line must hold one JSON-RPC message." } });
    const { id, method, params } = message;
    // Hanging up tells the gate that the answer reached nobody, so that a repeat of the call still gets it.
    if (method === "notifications/cancelled") this.#inFlight.get(params?.requestId ?? "")?.abort();
    // The gate keeps no session and asks nothing, so it has no use for notifications or responses.
    if (id === undefined || method === undefined) return;
    const cancel = new AbortController();
    this.#inFlight.set(id, cancel);
    try {
      process.stdout.write(`${await this.#ask(line, message, cancel.signal)}\n`);
    } catch (error) {
      if (!cancel.signal.aborted) write({ id, ...failure(method, error as Fault) });
    } finally {
      this.#inFlight.delete(id);
    }
  }

  #headers({ method = "", params }: Message): Record<string, string> {
    const headers: Record<string, string> = { accept: "application/json, text/event-stream" };
    if (this.run) headers["holdpoint-run"] = this.run;
    const version = params?._meta?.["io.modelcontextprotocol/protocolVersion"];
    if (typeof version === "string") {
      headers["mcp-protocol-version"] = version;
      headers["mcp-method"] = method;
      if (typeof params?.name === "string") headers["mcp-name"] = headerValue(params.name);
    } else if (this.#version && method !== "initialize") headers["mcp-protocol-version"] = this.#version;
    return headers;
  }

  /** The gate's response as one line. Throws `Fault`. */
  async #ask(body: string, message: Message, cancelled: AbortSignal): Promise<string> {
    const { settings, path } = this;
    const late = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const retryUntil = Date.now() + RETRY_MS;
    let status: number;
    let text: string;
    try {
      const signal = AbortSignal.any([cancelled, late]);
      for (;;) {
        const response = await open(settings, { method: "POST", path, headers: this.#headers(message), body, signal });
        status = response.statusCode ?? 0;
        text = await readText(response);
        const pauseMs = askedPauseMs(response.headers["retry-after"]) + 50 + Math.random() * 250;
        if (status !== 429 || Date.now() + pauseMs > retryUntil) break;
        await sleep(pauseMs, null, { signal });
      }
    } catch (error) {
      const { code = "", message: cause } = error as NodeJS.ErrnoException;
      const why = late.aborted ? "no answer in time" : cause || code;
      throw new Fault(`Holdpoint at ${settings.url} is unavailable: ${why}.`, NEVER_SENT.includes(code));
    }
    const answer = objectIn(text);
    if (answer?.jsonrpc === "2.0" && answer.id === message.id) {
      if (message.method === "initialize")
        this.#version = (answer.result as { protocolVersion?: string })?.protocolVersion;
      return text;
    }
    const said = answer?.detail ?? (answer?.error as { message?: string } | undefined)?.message;
    throw typeof said === "string"
      ? new Fault(`Holdpoint answered ${status}: ${said}`, status >= 400 && status < 500)
      : new Fault(`The answer from ${settings.url}, with status ${status}, is not Holdpoint's.`, false);
  }
}

/** A model reads a tool's result, but often not a protocol error. */
function failure(method: string, { message, unsent }: Fault): object {
  if (method !== "tools/call") return { error: { code: -32603, message } };
  const text = unsent ? `Not run. ${message}` : `${message} ${UNKNOWN_FATE}`;
  // The 2026 revision demands `resultType`, and the earlier one lets it pass.
  return { result: { content: [{ type: "text", text }], isError: true, resultType: "complete" } };
}

function write(fields: object): void {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
}

export async function run(args: string[]): Promise<void> {
  const { wait } = parseArgs({ args, options: { wait: { type: "string" } } }).values;
  if (wait !== undefined && !(/^\d+(\.\d+)?$/.test(wait) && Number(wait) <= 55)) {
    throw new Error("--wait must be a number of seconds from 0 to 55.");
  }
  const path = wait === undefined ? "/mcp" : `/mcp?wait=${wait}`;
  const bridge = new Bridge(readSettings(), path, process.env.HOLDPOINT_RUN);
  // Only a line feed ends a message. Other line breaks of Unicode may stand in a JSON string as they are.
  let begun = "";
  for await (const piece of process.stdin.setEncoding("utf8")) {
    const lines: string[] = piece.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() as string;
    for (const line of lines) if (line.trim() !== "") void bridge.pass(line);
  }
}
