import { SECOND } from "@/lib/model/time";
import type { Listing, McpConnector, Outcome } from "@/lib/model/types/call";
import type { Channel } from "./channel";

export interface Freshness {
  /** An older list is asked for again. */
  maxAgeMs: number;
  /** How long the upstream may take, counted from when it was asked. After that it counts as down. */
  patienceMs: number;
}

interface Inquiry {
  startedAt: number;
  /** Null once it has ended. */
  ending: Promise<void> | null;
  /** Of the last inquiry that ended. */
  fault: string | null;
}

/** A command that fails at once must not be started for every request. */
const PAUSE_AFTER_FAULT_MS = SECOND;
/** One that was down the last time gets only this long, so that it holds up nobody again. */
const PATIENCE_AFTER_FAULT_MS = 250;

async function within(ms: number, work: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}

/** Asks each upstream for its tools, one inquiry at a time, which goes on when those who wait for it give up. */
export class Listings {
  readonly #inquiries = new WeakMap<Channel, Inquiry>();

  constructor(
    private readonly probe: (connector: McpConnector) => Promise<Outcome>,
    private readonly channelFor: (connector: McpConnector) => Promise<Channel>,
  ) {}

  async get(connector: McpConnector, { maxAgeMs, patienceMs }: Freshness): Promise<Listing> {
    const channel = await this.channelFor(connector).catch(() => null);
    // The probe fails for the same reason, and puts it into words.
    if (!channel) return { tools: null, fault: (await this.probe(connector)).detail };
    if (channel.listed && performance.now() - channel.listed.at <= maxAgeMs) {
      return { tools: channel.listed.tools, leftOut: channel.listed.leftOut, fault: null };
    }
    const inquiry = this.#inquire(connector, channel);
    if (inquiry.ending) {
      const allowedMs = inquiry.fault === null ? patienceMs : PATIENCE_AFTER_FAULT_MS;
      await within(Math.max(0, inquiry.startedAt + allowedMs - performance.now()), inquiry.ending);
    }
    const fault = inquiry.fault ?? (inquiry.ending && `${connector.name} has not answered yet.`);
    return { tools: channel.listed?.tools ?? null, leftOut: channel.listed?.leftOut, fault };
  }

  #inquire(connector: McpConnector, channel: Channel): Inquiry {
    const last = this.#inquiries.get(channel);
    const startedAt = performance.now();
    if (last?.ending || (last?.fault && startedAt - last.startedAt < PAUSE_AFTER_FAULT_MS)) return last;
    const inquiry: Inquiry = { startedAt, ending: null, fault: last?.fault ?? null };
    inquiry.ending = this.probe(connector).then(({ kind, detail }) => {
      inquiry.fault = kind === "success" ? null : detail;
      inquiry.ending = null;
    });
    this.#inquiries.set(channel, inquiry);
    return inquiry;
  }
}
