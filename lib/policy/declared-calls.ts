import { credentialParameters } from "@/lib/calls/credentials";
import type { Connector } from "@/lib/model/types/call";

/** An action's `call` or `verify.call`, as the file has it. */
export interface DeclaredCall {
  path: string[];
  text: string;
  connector: string;
}

type DeclaredAction = { connector?: unknown; call?: unknown; verify?: { call?: unknown } | null } | null;

/** Takes the `actions` of a file that may still have faults. */
export function listCalls(declaredActions: Record<string, unknown>): DeclaredCall[] {
  return Object.entries(declaredActions as Record<string, DeclaredAction>).flatMap(([name, action]) =>
    [
      { path: ["actions", name, "call"], text: action?.call },
      { path: ["actions", name, "verify", "call"], text: action?.verify?.call },
    ].flatMap(({ path, text }) =>
      typeof text === "string" ? { path, text, connector: String(action?.connector) } : [],
    ),
  );
}

/** Gives each HTTP connector the credentials that were typed into its calls, so that they are treated like its own. */
export function registerCallCredentials(connectors: Map<string, Connector>, calls: DeclaredCall[]): void {
  for (const call of calls) {
    const connector = connectors.get(call.connector);
    if (connector?.type !== "http") continue;
    for (const parameter of credentialParameters(call.text)) {
      connector.callCredentials ??= [];
      if (!connector.callCredentials.includes(parameter)) connector.callCredentials.push(parameter);
    }
  }
}
