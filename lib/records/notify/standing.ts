import type { ChannelRow } from "@/db/queries/notify";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { isoOrNull } from "@/lib/model/time";
import type { Connector } from "@/lib/model/types/call";
import type { ChannelState, Standing } from "@/lib/model/types/channel";
import type { Policy } from "@/lib/policy/policy";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { HEARTBEAT } from "./install";
import type { Delivery } from "./send";

/** A fault that may pass counts as lasting once it has come this often in a row. */
const FAILURES_TO_BREAK = 3;

export function isBroken(state: ChannelState): boolean {
  return state === "broken" || state === "gone";
}

function stateAfter({ state, failures }: ChannelRow, { result }: Delivery): ChannelState {
  if (result === "delivered") return "ok";
  if (result === "gone" || (state === "gone" && result !== "partial")) return "gone";
  return result === "passing" && !isBroken(state) && failures + 1 < FAILURES_TO_BREAK ? "retrying" : "broken";
}

/** Gives up a channel's messages that were due by that time, and counts them in `row`. */
export async function giveUp(tx: Tx, row: ChannelRow, dueBy: number, at: number): Promise<void> {
  const lost = await tx.q.dropMessages(row.name, dueBy);
  if (lost > 0) Object.assign(row, { lost: row.lost + lost, lostAt: at });
}

/** Stores `row` with what an attempt says about its channel. Breaking and mending are audited, once each. */
export async function recordStanding(
  tx: Tx,
  row: ChannelRow,
  delivery: Delivery,
  event: string,
  at: number,
): Promise<void> {
  const { name, failures, faultAt } = row;
  const state = stateAfter(row, delivery);
  const arrived = delivery.result === "delivered" || delivery.result === "partial";
  if (isBroken(state) !== isBroken(row.state)) {
    appendAudit(tx, {
      type: isBroken(state) ? "channel.broken" : "channel.mended",
      actor: SYSTEM,
      at,
      data: { channel: name, fault: delivery.fault ?? undefined },
      contents: { detail: sealText(delivery.detail) },
    });
  }
  if (state === "gone") await giveUp(tx, row, Number.MAX_SAFE_INTEGER, at);
  // What waits for a retry has no more reason to.
  if (arrived && failures > 0) await tx.q.setRetryAt(0, name);
  await tx.q.saveChannel({
    ...row,
    state,
    failures: arrived ? 0 : failures + 1,
    ...(state === "ok" ? { fault: null, faultAt: null } : { fault: delivery.detail, faultAt: faultAt ?? at }),
    ...(arrived && { deliveredAt: at, deliveredEvent: event }),
  });
}

/** A secret that the server lacks shows before any message has failed for it. A command knows only what was stored. */
export function standingOf({ transports, isCommand }: Gate, row: ChannelRow, connector: Connector): Standing {
  const times = { faultAt: isoOrNull(row.faultAt), deliveredAt: isoOrNull(row.deliveredAt) };
  const missing = isCommand ? [] : transports.missingSecrets(connector);
  if (missing.length === 0) return { state: row.state, fault: row.fault, ...times };
  return { state: "broken", fault: `Set ${missing.join(" and ")}, and restart Holdpoint.`, ...times };
}

/** Their names, and the heartbeat's if it does not arrive. */
export async function brokenChannels(gate: Gate, { channels, heartbeat }: Policy): Promise<string[]> {
  if (channels.size === 0 && !heartbeat) return [];
  return (await gate.store.read.channels())
    .filter((row) => {
      const connector = (row.name === HEARTBEAT ? heartbeat : channels.get(row.name))?.connector;
      return connector && isBroken(standingOf(gate, row, connector).state);
    })
    .map(({ name }) => name)
    .sort();
}
