import { MINUTE } from "@/lib/model/time";
import type { McpConnector } from "@/lib/model/types/call";
import type { Gate } from "@/lib/records/gate";
import { describeLeftOut, upstreamsOf } from "@/lib/records/tools";

const RENEW_MS = MINUTE;

/**
 * Gives a duty to repeat. It starts the policy's upstreams before an agent asks for them, asks each for its tools
 * every minute, and lets go of those that have left the policy. `warn` hears once of each tool that is left out.
 */
export function tendUpstreams(gate: Gate, warn: (connector: string, detail: string) => void): () => Promise<void> {
  const askedAt = new WeakMap<McpConnector, number>();
  const warned = new Map<string, string[]>();
  const renew = async (connector: McpConnector): Promise<void> => {
    const listing = await gate.transports.tools?.(connector, {
      maxAgeMs: RENEW_MS / 2,
      patienceMs: connector.timeoutMs,
    });
    if (!listing?.tools) return;
    const details = describeLeftOut(connector.name, listing);
    for (const detail of details) if (!warned.get(connector.name)?.includes(detail)) warn(connector.name, detail);
    warned.set(connector.name, details);
  };
  return async () => {
    const upstreams = upstreamsOf((await gate.config.current()).policy);
    gate.transports.keepUpstreams?.(upstreams.map(({ name }) => name));
    for (const connector of upstreams) {
      if (performance.now() - (askedAt.get(connector) ?? -Infinity) < RENEW_MS) continue;
      askedAt.set(connector, performance.now());
      void renew(connector);
    }
  };
}
