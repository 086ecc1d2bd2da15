import { literalCredentials } from "@/lib/calls/credentials";
import type { Call, Connector, Listing, McpConnector, Outcome } from "@/lib/model/types/call";
import {
  type Channel,
  cleanDetail,
  type Limit,
  outcome,
  reach,
  type SendOptions,
  Unsendable,
  unanswered,
} from "./channel";
import { type Freshness, Listings } from "./listings";
import { Redactor } from "./redactor";
import { addressOf, composedSecrets, environmentSecrets, secretsByName, variablesOf, withParts } from "./secrets";

export interface Transports {
  /** Sends once and classifies what came of it. Never rejects, and ends within the connector's `timeoutMs`. */
  send(connector: Connector, call: Call, options: SendOptions): Promise<Outcome>;
  /** Checks the way to a target without any effect on it: connection and TLS, the login for mail, the list of tools for MCP. */
  probe(connector: Connector): Promise<{ ok: boolean; detail: string }>;
  /** The tools of an MCP upstream. Never rejects. Stand-ins have no upstream to ask. */
  tools?(connector: McpConnector, freshness: Freshness): Promise<Listing>;
  /** Lets go of every MCP upstream but these, once its calls in flight have ended. */
  keepUpstreams?(names: string[]): void;
  /** The variables that the connector reads and that are unset or empty. */
  missingSecrets(connector: Connector): string[];
  /** The secrets that are set, by the NAME of `${secret.NAME}`. */
  secretsByName(): Map<string, string>;
  /** The same exact JSON, compact, with every known secret removed. */
  redact(jsonText: string): string;
  /** What `redact` removes. */
  secrets(): string[];
  /** Ends the calls still in flight, each with a true outcome, and lets go of all connections. */
  close(): Promise<void>;
}

export function createTransports(env: NodeJS.ProcessEnv): Transports {
  const redactor = new Redactor();
  redactor.learn(environmentSecrets(env));
  const channels = new Map<string, { type: Connector["type"]; version: string; channel: Promise<Channel> }>();
  const inFlight = new Set<Limit>();
  let closed = false;

  const missingSecrets = (connector: Connector): string[] => variablesOf(connector).filter((name) => !env[name]);

  async function open(connector: Connector): Promise<Channel> {
    redactor.learn([...environmentSecrets(env), ...literalCredentials(connector).flatMap(withParts)]);
    const missing = missingSecrets(connector);
    if (missing.length > 0) {
      const todo = `set ${missing.join(" and ")} and restart Holdpoint`;
      throw new Unsendable("missing_secret", `Nothing was sent to ${connector.name}: ${todo}.`);
    }
    if ("command" in connector) return (await import("./mcp-command")).openCommand(connector, env, redactor);
    const address = addressOf(connector, env);
    redactor.learn(composedSecrets(connector, address, env));
    // undici, nodemailer and the MCP client are loaded by the first call that needs them, which keeps start-up quick.
    if (connector.type === "http") return (await import("./http")).openHttp(connector, address, env, redactor);
    if (connector.type === "mcp") return (await import("./mcp-http")).openMcpHttp(connector, address, env, redactor);
    return (await import("./smtp")).openSmtp(connector, address, redactor);
  }

  async function retire(name: string): Promise<void> {
    const opening = channels.get(name)?.channel;
    channels.delete(name);
    const channel = await opening?.catch(() => null);
    await channel?.close?.(closed);
  }

  function channelFor(connector: Connector): Promise<Channel> {
    const version = JSON.stringify([connector, variablesOf(connector).map((name) => env[name])]);
    const known = channels.get(connector.name);
    if (known?.version === version) return known.channel;
    void retire(connector.name);
    const channel = open(connector);
    channels.set(connector.name, { type: connector.type, version, channel });
    return channel;
  }

  async function attempt(
    connector: Connector,
    use: (channel: Channel, limit: Limit) => Promise<Outcome>,
  ): Promise<Outcome> {
    if (closed) return unanswered(connector.name, "shutdown", false);
    const limit: Limit = {};
    const timer = setTimeout(reach, Math.min(connector.timeoutMs, 2 ** 31 - 1), limit, "timeout");
    inFlight.add(limit);
    let ended: Outcome;
    try {
      const channel = await channelFor(connector);
      ended = limit.reached ? unanswered(connector.name, limit.reached, false) : await use(channel, limit);
    } catch (error) {
      if (error instanceof Unsendable) ended = outcome("needs_person", error.fault, error.message);
      else if (limit.onReached)
        ended = outcome("no_answer", "internal", `Holdpoint failed during the call (${error}).`);
      else ended = outcome("needs_person", "internal", `Holdpoint failed before anything was sent (${error}).`);
    }
    clearTimeout(timer);
    inFlight.delete(limit);
    // The set's outgrown tables would keep the whole exchange from being collected young.
    limit.onReached = undefined;
    // Redacted before it is shortened, so that the cut cannot leave half a secret.
    return { ...ended, detail: cleanDetail(redactor.text(ended.detail)) };
  }

  const probe = (connector: Connector): Promise<Outcome> =>
    attempt(connector, (channel, limit) => channel.probe(limit));
  const listings = new Listings(probe, (connector) => (closed ? Promise.reject() : channelFor(connector)));

  return {
    send: (connector, call, options) => attempt(connector, (channel, limit) => channel.send(call, options, limit)),
    async probe(connector) {
      const { kind, detail } = await probe(connector);
      return { ok: kind === "success", detail };
    },
    tools: (connector, freshness) => listings.get(connector, freshness),
    keepUpstreams(names) {
      for (const [name, { type }] of channels) if (type === "mcp" && !names.includes(name)) void retire(name);
    },
    missingSecrets,
    secretsByName: () => secretsByName(env),
    redact: redactor.redact,
    secrets: () => redactor.secrets,
    async close() {
      closed = true;
      for (const limit of inFlight) reach(limit, "shutdown");
      await Promise.all([...channels.keys()].map(retire));
    },
  };
}
