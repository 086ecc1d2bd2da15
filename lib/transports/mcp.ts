import { findTool } from "@/lib/calls/mcp";
import { counted } from "@/lib/messages/text";
import type { Call, McpCall, McpConnector, Outcome, UpstreamTool } from "@/lib/model/types/call";
import {
  type Channel,
  type Limit,
  outcome,
  reach,
  type SendOptions,
  type ToolAnswer,
  Unsendable,
  unanswered,
} from "./channel";
import { toolOutcome } from "./mcp-answer";
import { Down, Session } from "./mcp-session";
import type { Exchange, Wire } from "./mcp-wire";
import type { Redactor } from "./redactor";

/** One use of an upstream, which ends when its limit is reached. */
interface Use {
  session: Session;
  signal: AbortSignal;
  /** Starts the record of the next request. */
  exchange(fields: Pick<Exchange, "readOnly" | "arguments">): Exchange;
}

/** An MCP upstream. It keeps one session, and opens another when that has ended. */
export class McpChannel implements Channel {
  listed: Channel["listed"];
  #current: Session | undefined;
  /** Includes those that take no new work and still have some. */
  readonly #sessions = new Set<Session>();
  #closed = false;

  constructor(
    private readonly connector: McpConnector,
    private readonly newWire: () => Wire,
    private readonly redactor: Redactor,
    private readonly release: (now: boolean) => void = () => {},
  ) {}

  async send(call: Call, { readOnly, readToolApart }: SendOptions, limit: Limit): Promise<Outcome> {
    const { name } = this.connector;
    if (call.type !== "mcp") throw new Unsendable("invalid_call", `Nothing was sent: ${name} takes only tool calls.`);
    const ended = await this.#use(limit, (use) => this.#call(use, call, readOnly));
    if (!("answer" in ended)) return ended;
    // The answer has come in time, however long it now waits to be read.
    limit.onReached = () => {};
    return (await readToolApart?.(ended)) ?? toolOutcome(ended, this.redactor);
  }

  probe(limit: Limit): Promise<Outcome> {
    return this.#use(limit, async (use) => {
      const { length } = await this.#list(use);
      return outcome("success", null, `${this.connector.name} offers ${counted(length, "tool")}.`);
    });
  }

  async close(now: boolean): Promise<void> {
    this.#closed = true;
    this.#current = undefined;
    const ending = [...this.#sessions].filter(({ users }) => now || users === 0);
    await Promise.all(ending.map((session) => this.#end(session)));
    if (now || this.#sessions.size === 0) this.release(now);
  }

  async #list({ session, signal, exchange }: Use): Promise<UpstreamTool[]> {
    const catalog = await session.list(exchange({ readOnly: false }), signal);
    this.listed = { ...catalog, at: performance.now() };
    return catalog.tools;
  }

  async #call(use: Use, call: McpCall, readOnly: boolean): Promise<Outcome | ToolAnswer> {
    const { name } = this.connector;
    const { session, signal } = use;
    const find = (tools: UpstreamTool[] = []): UpstreamTool | string => {
      const found = findTool(name, tools, call.tool);
      // Only the spelling that was shown may run.
      return typeof found === "string" || found.name === call.tool ? found : `${name} spells the tool "${found.name}"`;
    };
    let tool = find(session.tools);
    if (typeof tool === "string") tool = find(await this.#list(use));
    if (typeof tool === "string") {
      return outcome(readOnly ? "agents_business" : "needs_person", "unknown_tool", `Nothing was sent: ${tool}.`);
    }
    const exchange = use.exchange({ readOnly, arguments: call.arguments });
    const valid = await session.call(call, tool, exchange, signal);
    if (exchange.answer !== undefined) return { name, answer: exchange.answer, valid, readOnly };
    return exchange.failure ?? unanswered(name, "timeout", exchange.sent);
  }

  /** Work that met a session which was gone, and so was not read, is done again on a new one. */
  async #use<Result>(limit: Limit, work: (use: Use) => Promise<Result>, mayRenew = true): Promise<Result | Outcome> {
    const { name } = this.connector;
    if (this.#closed) return unanswered(name, "shutdown", false);
    const fresh = !this.#current || this.#current.ended;
    const session = fresh ? this.#renew() : (this.#current as Session);
    const stopper = new AbortController();
    let last: Exchange | undefined;
    const exchange: Use["exchange"] = (fields) => {
      last = { ...fields, sent: false, limit: { reached: limit.reached } };
      return last;
    };
    const interrupted = new Promise<Outcome>((resolve) => {
      limit.onReached = (why) => {
        resolve(unanswered(name, why, last?.arguments !== undefined && last.sent));
        // It may be hung, which only a list that does not come will tell.
        session.tools = undefined;
        if (last?.arguments === undefined) this.#forget(session);
        stopper.abort();
        if (last) reach(last.limit, why);
      };
    });
    session.users++;
    try {
      const working = session.ready.then(() => work({ session, signal: stopper.signal, exchange }));
      const ended = await Promise.race([interrupted, working]).catch((error) => {
        this.#forget(session);
        if (error instanceof Down) return error.outcome;
        throw error;
      });
      if (last?.sessionLost) this.#forget(session);
      const unread = last?.sessionLost || (session.ended && !last?.sent);
      return unread && mayRenew && !fresh && !limit.reached ? await this.#use(limit, work, false) : ended;
    } finally {
      if (--session.users === 0 && session !== this.#current) void this.#end(session);
    }
  }

  #renew(): Session {
    if (this.#current?.users === 0) void this.#end(this.#current);
    this.#current = new Session(this.connector, this.newWire, this.redactor);
    this.#sessions.add(this.#current);
    return this.#current;
  }

  #forget(session: Session): void {
    if (this.#current === session) this.#current = undefined;
  }

  async #end(session: Session): Promise<void> {
    await session.close();
    this.#sessions.delete(session);
    if (this.#closed && this.#sessions.size === 0) this.release(false);
  }
}
