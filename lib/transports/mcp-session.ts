import { Client, ProtocolError } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { LeftOutTool, McpCall, McpConnector, Outcome, ToolCatalog, UpstreamTool } from "@/lib/model/types/call";
import { version } from "@/package.json";
import { outcome, unanswered } from "./channel";
import { toolsIn } from "./mcp-tools";
import type { Exchange, Wire } from "./mcp-wire";
import type { Redactor } from "./redactor";

const MAX_PAGES = 100;
/** In place of the SDK's own schema, which refuses a whole page over one tool. */
const PAGE = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** The upstream cannot be used. Nothing that could have an effect was sent. */
export class Down extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.detail);
  }
}

/** One conversation with an upstream, from the handshake on. The SDK speaks the protocol, in either revision. */
export class Session {
  /** Calls and inquiries that use it. */
  users = 0;
  ended = false;
  /** Undefined until they are listed, and again when the upstream says that they have changed. */
  tools: UpstreamTool[] | undefined;
  readonly ready: Promise<void>;
  #client!: Client;
  #wire!: Wire;

  constructor(
    private readonly connector: McpConnector,
    private readonly newWire: () => Wire,
    private readonly redactor: Redactor,
  ) {
    this.ready = this.#open().catch((error) => Promise.reject(this.#down(error, this.#wire.failure)));
  }

  async #open(): Promise<void> {
    if ("url" in this.connector) return this.#connect("auto");
    // Older commands hang or exit when anything comes before `initialize`, while newer ones refuse it with an error.
    await this.#connect("legacy").catch((error) => {
      if (!(error instanceof ProtocolError) || this.ended) throw error;
      return this.#connect("auto");
    });
  }

  async #connect(mode: "auto" | "legacy"): Promise<void> {
    const options = { versionNegotiation: { mode }, inputRequired: { autoFulfill: false } };
    this.#wire = this.newWire();
    this.#client = new Client({ name: "holdpoint", version }, options);
    await this.#client.connect(this.#wire, { timeout: this.connector.timeoutMs });
    this.#client.onclose = () => {
      this.ended = true;
    };
    this.#client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.tools = undefined;
    });
  }

  #down(error: Error & { code?: unknown }, failure: Outcome | undefined): Down {
    const { name } = this.connector;
    if (error.code === "REQUEST_TIMEOUT" || (!failure && /probe timed out/.test(error.message))) {
      return new Down(unanswered(name, "timeout", false));
    }
    if (!failure)
      return new Down(outcome("needs_person", "not_mcp", `${name} does not answer as MCP asks: ${error.message}`));
    const kind = failure.kind === "passing" || failure.kind === "no_answer" ? "passing" : "needs_person";
    const detail = failure.detail.replace("the call may have run", "nothing was delivered");
    return new Down({ ...failure, kind, detail, result: null });
  }

  /** Throws `Down`. */
  async list(exchange: Exchange, signal: AbortSignal): Promise<ToolCatalog> {
    // By their text, because a server that takes the cursor "" for the start gives its first page twice.
    const members = new Map<string, UpstreamTool | LeftOutTool>();
    const asked = new Set<string | undefined>();
    try {
      for (let cursor: string | undefined; !asked.has(cursor); ) {
        if (asked.add(cursor).size > MAX_PAGES) throw new Error(`its list of tools has more than ${MAX_PAGES} pages`);
        exchange.answer = undefined;
        const request = { method: "tools/list", params: { cursor } };
        const { nextCursor } = await this.#wire
          .track(exchange, (relatedRequestId) =>
            this.#client.request(request, PAGE, { relatedRequestId, signal, timeout: this.connector.timeoutMs }),
          )
          .catch((error) => {
            // The protocol says that "" is a cursor like any other, but some servers mean the end by it.
            if (cursor === "" && error instanceof ProtocolError) return { nextCursor: undefined };
            throw error;
          });
        for (const member of toolsIn(exchange.answer ?? "", this.redactor)) members.set(JSON.stringify(member), member);
        cursor = nextCursor ?? undefined;
      }
    } catch (error) {
      throw this.#down(error as Error, exchange.failure ?? (this.ended ? this.#wire.failure : undefined));
    }
    const all = [...members.values()];
    this.tools = all.filter((member) => "definition" in member);
    return { tools: this.tools, leftOut: all.filter((member) => "reason" in member) };
  }

  /** Says whether a valid result came. All else that there is to know is then in `exchange`. */
  async call(call: McpCall, { inputSchema }: UpstreamTool, exchange: Exchange, signal: AbortSignal): Promise<boolean> {
    // The SDK copies some arguments into headers, as the schema asks. With a definition given, it never sends twice.
    const params = { name: call.tool, arguments: JSON.parse(call.arguments) };
    const options = {
      toolDefinition: { name: call.tool, inputSchema: JSON.parse(inputSchema) },
      signal,
      timeout: this.connector.timeoutMs,
    };
    try {
      await this.#wire.track(exchange, (relatedRequestId) =>
        this.#client.callTool(params, { ...options, relatedRequestId }),
      );
      return true;
    } catch {
      return false;
    }
  }

  close(): Promise<void> {
    this.ended = true;
    return this.#wire.close();
  }
}
