import { findTool, splitAction } from "@/lib/calls/mcp";
import { actionName } from "@/lib/model/input";
import { shorten } from "@/lib/model/json";
import { SECOND } from "@/lib/model/time";
import type { LeftOutTool, Listing, McpConnector } from "@/lib/model/types/call";
import type { Policy, Scope, ToolFacts } from "@/lib/policy/policy";
import { cleanDetail } from "@/lib/transports/channel";
import type { Freshness } from "@/lib/transports/listings";
import type { Transports } from "@/lib/transports/transports";

/** Long enough for a command to start. */
const PATIENCE_MS = 10 * SECOND;

/**
 * What the upstream says about an action's tool. Undefined if it has never answered: then the request goes on unchecked,
 * as one to any target that is down does, and the tool is looked up before the call is sent.
 */
export async function lookUpTool(
  transports: Transports,
  connector: McpConnector,
  action: string,
): Promise<ToolFacts | undefined> {
  const [, name] = splitAction(action);
  const find = async (maxAgeMs: number): Promise<ToolFacts | undefined> => {
    const { tools } = (await transports.tools?.(connector, { maxAgeMs, patienceMs: PATIENCE_MS })) ?? {};
    const found = tools ? findTool(connector.name, tools, name) : undefined;
    if (found === undefined) return undefined;
    if (typeof found === "string") return { fault: `action cannot run: ${found}` };
    return { name: found.name, annotations: found.annotations, inputSchema: found.inputSchema };
  };
  const known = await find(Infinity);
  // The tool may be newer than the list.
  return known && "fault" in known ? find(SECOND) : known;
}

export function upstreamsOf({ connectors }: Policy): McpConnector[] {
  return [...connectors.values()].filter((connector) => connector.type === "mcp");
}

export interface Offer {
  action: string;
  /** An MCP tool's definition as exact JSON text. Its name is not yet the one that agents see. */
  definition: string;
}

export interface Offers {
  offers: Offer[];
  down: { connector: string; detail: string }[];
}

function declaredOffer(policy: Policy, action: string): Offer[] {
  const { inputSchema, description, readOnly, idempotent } = policy.action(action);
  // Over MCP nobody would run an action without a connector, and an upstream describes its own tools.
  if (!inputSchema) return [];
  const annotations = { readOnlyHint: readOnly === true, idempotentHint: idempotent };
  const head = JSON.stringify({ name: action, description: description ?? action, annotations }).slice(0, -1);
  return [{ action, definition: `${head},"inputSchema":${inputSchema()}}` }];
}

/** Divides an upstream's list into what agents are offered and what is left out. */
function sortTools(connector: string, listing: Partial<Listing>): { offers: Offer[]; leftOut: LeftOutTool[] } {
  const tools = listing.tools ?? [];
  const spellings = new Map<string, number>();
  for (const { name } of tools) spellings.set(name.toLowerCase(), (spellings.get(name.toLowerCase()) ?? 0) + 1);
  const offers: Offer[] = [];
  const leftOut = [...(listing.leftOut ?? [])];
  for (const { name, definition } of tools) {
    const action = `${connector}.${name}`;
    const invalid = actionName.safeParse(action).error?.issues[0]?.message;
    if (invalid) leftOut.push({ name, reason: `the name of an action ${invalid}` });
    else if (spellings.get(name.toLowerCase()) === 1) offers.push({ action, definition });
    else leftOut.push({ name, reason: "another tool has the same name, and rules ignore case" });
  }
  return { offers, leftOut };
}

/** A sentence for an admin about each of an upstream's tools that agents are not offered. */
export function describeLeftOut(connector: string, listing: Partial<Listing>): string[] {
  return sortTools(connector, listing).leftOut.map(({ name, reason }) =>
    cleanDetail(
      `${name === null ? "A tool without a name" : `The tool "${shorten(name, 130)}"`} is left out: ${reason}.`,
    ),
  );
}

/** Whether a pattern of the scope may name some tool of the connector. */
function mayReach(scope: Scope | undefined, { name }: McpConnector): boolean {
  const prefix = `${name.toLowerCase()}.`;
  const fits = (pattern: string): boolean => {
    const [start = "", wildcard] = pattern.toLowerCase().split("*");
    return start.startsWith(prefix) || (wildcard !== undefined && prefix.startsWith(start));
  };
  return !scope?.actions.length || scope.actions.some(fits);
}

/** The actions within a scope that Holdpoint can run. An upstream that is down keeps the tools that it last listed. */
export async function offersFor(
  transports: Transports,
  policy: Policy,
  scope: Scope | undefined,
  freshness: Freshness,
): Promise<Offers> {
  const asked = upstreamsOf(policy).filter((connector) => mayReach(scope, connector));
  const listings = await Promise.all(
    asked.map(async (connector) => ({
      connector: connector.name,
      ...(await transports.tools?.(connector, freshness)),
    })),
  );
  const offers = [
    ...policy.declaredActions.flatMap((action) => declaredOffer(policy, action)),
    ...listings.flatMap((listing) => sortTools(listing.connector, listing).offers),
  ];
  return {
    offers: offers.filter(({ action }) => scope?.covers(action) ?? true),
    down: listings.flatMap(({ connector, fault }) => (fault ? [{ connector, detail: fault }] : [])),
  };
}
