import { addressTemplate, maskUrl, namesCredential, SECRET_REFERENCE } from "@/lib/calls/credentials";
import type { CommandConnector, Connector } from "@/lib/model/types/call";
import type { Connections } from "./policy";

/** One place from which a policy sends a `${secret.NAME}`. */
export interface SecretUse {
  name: string;
  /** Scheme, host and port, as the policy writes them. It may be shown, and so may `place`. */
  origin: string;
  /** The part of the call that carries it. A target keeps or publishes other parts than those meant for a credential. */
  place: string;
  /** Equal for two uses that send the same secret to the same place. */
  binding: string;
  /** The entry of the policy. */
  path: string[];
}

const IN_ADDRESS = "this part of the address";

/** Everything in a policy that connects to something, with the entry that declares it. */
export function listConnectors(policy: Connections): { path: string[]; connector: Connector }[] {
  const { connectors, channels, heartbeat, classifiers, guardsFor } = policy;
  const common = guardsFor("").injection.classifier?.connector;
  return [
    ...[...connectors].map(([name, connector]) => ({ path: ["connectors", name], connector })),
    ...[...channels].map(([name, { connector }]) => ({ path: ["channels", name], connector })),
    ...(heartbeat ? [{ path: ["heartbeat"], connector: heartbeat.connector }] : []),
    ...classifiers.map((connector) => ({
      path: connector === common ? ["injection", "classifier"] : ["agents"],
      connector,
    })),
  ];
}

function readOrigin(address: string): string {
  const url = URL.parse(address);
  if (url && !url.host.includes("$")) return `${url.protocol}//${url.host.toLowerCase()}`;
  // A secret is part of the origin, so only the very same text is known to lead to the same place.
  return /^(?:[a-z]+:[/\\]+)?[^/?]*/i.exec(address)?.[0] ?? address;
}

function listUses(connector: Exclude<Connector, CommandConnector>, path: string[]): SecretUse[] {
  const address = addressTemplate(connector);
  const origin = readOrigin(address);
  const usesIn = (text: string, place: string): SecretUse[] =>
    [...text.matchAll(SECRET_REFERENCE)].map(({ 1: name = "", index }) => ({
      name,
      origin: maskUrl(origin),
      place,
      // In an address, what comes before a secret decides who reads it: after `/notes/`, anyone may.
      binding: JSON.stringify([name, origin, place, place === IN_ADDRESS ? text.slice(0, index) : ""]),
      path,
    }));
  const headers = "headers" in connector ? Object.entries(connector.headers) : [];
  const http = connector.type === "http" ? connector : undefined;
  return [
    // A secret that is a whole URL goes to the origin that it names itself, and needs no binding.
    ...usesIn(address, IN_ADDRESS).filter(({ name }, index) => index > 0 || origin !== `\${secret.${name}}`),
    ...headers.flatMap(([name, value]) =>
      usesIn(value, namesCredential(name) ? "a header for credentials" : `the header ${name.toLowerCase()}`),
    ),
    ...Object.entries(http?.query ?? {}).flatMap(([name, value]) => usesIn(value, `the parameter ${name}`)),
    ...usesIn(http?.endpoint?.signingSecret ?? "", "a signature"),
  ];
}

/** A command's secrets are left out: only the command line can add or change a command at all. */
function listSecretUses(policy: Connections): SecretUse[] {
  return listConnectors(policy).flatMap(({ connector, path }) =>
    "command" in connector ? [] : listUses(connector, path),
  );
}

/** Where the draft would send a secret that none of the `trusted` policies sends there. Each is listed once. */
export function findUnboundSecrets(draft: Connections, trusted: Connections[]): SecretUse[] {
  const bound = new Set(trusted.flatMap(listSecretUses).map(({ binding }) => binding));
  const unbound = listSecretUses(draft).filter(({ binding }) => !bound.has(binding));
  return [...new Map(unbound.map((use) => [use.binding, use])).values()];
}
