import type { ServerResponse } from "node:http";
import { SECOND } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { Room, type RoomSize } from "./room";
import { type Quarters, Visit } from "./visit";

const MIB = 1024 * 1024;

/** What one process takes on. docs/operating.md states these. */
export const LIMITS = {
  connections: 12_000,
  /** Requests that wait on their connection behind another. */
  pipelined: 2000,
  /** Calls that are not yet answered, of all agents together; one agent may have three quarters of them. */
  open: 8000,
  /** Calls that are being worked on. */
  working: 128,
  /** Bytes of large bodies and answers on their way; one caller may have half of them. */
  bytes: 16 * MIB,
  /** Bytes of large bodies whose calls wait for a person. */
  kept: 16 * MIB,
  line: 1000,
  patienceMs: 20 * SECOND,
  /** How long a large body or answer may stand still. */
  stallMs: 30 * SECOND,
};

export type Limits = typeof LIMITS;

const ACCEPT_FOR_MS = 200;

/**
 * Node accepts one connection in a turn of its event loop. If the turns stayed full of work, a reviewer's new
 * connection would wait for minutes behind a flood's, so those in line stand back for a moment while more arrive.
 */
function whileArriving(arrivals: () => number): () => boolean {
  let seen = 0;
  let since: number | undefined;
  return () => {
    const arrived = arrivals() !== seen;
    seen = arrivals();
    since ??= performance.now();
    if (arrived && performance.now() - since < ACCEPT_FOR_MS) return true;
    since = undefined;
    return false;
  };
}

function quarters(
  { open, working, bytes, kept, line, patienceMs, stallMs }: Limits,
  firstLargeCall: Pick<RoomSize, "floor" | "reserve">,
  arrivals: () => number,
): Quarters {
  const room = (what: string, total: number, share: number, first: typeof firstLargeCall): Room =>
    new Room({ total, share, ...first, line, patienceMs }, what, whileArriving(arrivals));
  return {
    open: room("open calls", open, open * 0.75, { floor: 1 }),
    working: room("calls", working, working, { floor: working }),
    bytes: room("large calls", bytes, bytes / 2, firstLargeCall),
    kept: room("large calls", kept, kept, { floor: 0 }),
    stallMs,
  };
}

/** Visitors are told apart by their address, of which anyone may have many. So none gets room beyond the total. */
function visitorsQuarters(limits: Limits, arrivals: () => number): Quarters {
  const { line, patienceMs } = limits;
  const room = (what: string, total: number, share: number): Room =>
    new Room({ total, share, floor: 0, line, patienceMs }, what, whileArriving(arrivals));
  return {
    ...quarters(limits, { floor: 0 }, arrivals),
    open: room("open calls", limits.open / 8, limits.open / 64),
    working: room("calls", limits.working, limits.working / 2),
  };
}

export class Capacity {
  readonly agents: Quarters;
  readonly people: Quarters;
  /** Pings, and the routes that need no key. */
  readonly keyless: Quarters;
  /** Pages for those who are not signed in. */
  readonly visitors: Quarters;
  readonly visitorsForms: Quarters;

  /** `arrivals` counts the connections that the server has accepted. */
  constructor(limits: Limits, arrivals: () => number) {
    const open = limits.open / 8;
    // Two agents whose uploads stall can hold the whole total. The reserve keeps them from holding up the others.
    this.agents = quarters(limits, { floor: MIB, reserve: 2 * limits.bytes }, arrivals);
    // People are few, so each may always have one large call.
    this.people = quarters({ ...limits, open, working: 2 * limits.working }, { floor: limits.bytes }, arrivals);
    this.keyless = quarters({ ...limits, open: 2 * open }, { floor: 0 }, arrivals);
    this.visitors = visitorsQuarters(limits, arrivals);
    this.visitorsForms = visitorsQuarters(limits, arrivals);
  }

  visit(actor: Actor, outgoing: ServerResponse): Visit {
    if (actor.kind === "agent") return new Visit(this.agents, actor.name, outgoing);
    return new Visit(this.people, actor.kind === "user" ? actor.email : actor.kind, outgoing);
  }
}
