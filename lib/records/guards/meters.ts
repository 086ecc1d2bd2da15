import type { RequestRow, StepRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { periodOf } from "@/lib/guards/periods";
import { sha256 } from "@/lib/model/secrets";
import { matchesName } from "@/lib/policy/names";
import type { Limit, Policy } from "@/lib/policy/policy";

/**
 * What a limit counts, without its name and maximum: renaming or raising a limit keeps its count. The meters are
 * stored in the state row, so that any change of status can keep the tallies right without the policy.
 */
export interface Meter extends Pick<Limit, "actions" | "agents" | "count" | "per" | "shared"> {
  id: string;
  timezone: string;
}

export interface StoredMeter extends Meter {
  /** What happened before was never counted, and so is not given back either. */
  since: number;
  /** Set while history is being counted into it: by whom, and from which request's `seq` on that is done. */
  filling?: { by: string; from: number };
}

/** One request, or one reported step, as limits see it. */
export interface Use {
  agent: string;
  run: string;
  /** Null for a step. */
  action: string | null;
  at: number;
  amounts: Partial<Record<Limit["count"], number>>;
}

export function meterOf({ actions, agents, count, per, shared }: Limit, policy: Policy): Meter {
  const meter = {
    actions,
    agents,
    count,
    per,
    shared,
    timezone: per === "day" || per === "month" ? policy.timezone : "",
  };
  return { ...meter, id: sha256(JSON.stringify(meter)).slice(0, 12) };
}

let parsed: { text: string; meters: StoredMeter[] } = { text: "[]", meters: [] };

export function metersOf({ state }: Pick<Tx, "state">): StoredMeter[] {
  if (parsed.text !== state.meters) parsed = { text: state.meters, meters: JSON.parse(state.meters) };
  return parsed.meters;
}

export function requestUse(
  { agent, run, action, cost }: Pick<RequestRow, "agent" | "run" | "action" | "cost">,
  at: number,
): Use {
  return { agent, run, action, at, amounts: cost === null ? { requests: 1 } : { requests: 1, paidRequests: 1, cost } };
}

export function stepUse({ agent, run, at, kind, inputTokens, outputTokens, cost }: StepRow): Use {
  const amounts = {
    steps: 1,
    modelCalls: kind === "model" ? 1 : 0,
    tokens: inputTokens + outputTokens,
    modelCost: cost ?? 0,
  };
  return { agent, run, action: null, at, amounts };
}

export function covers(meter: Meter, { agent, action }: Use): boolean {
  return matchesName(meter.agents, agent) && (action === null || matchesName(meter.actions, action));
}

/** A run or a calendar period is part of the key, so its tally starts at nothing and never has to be reset. */
export function tallyKey({ id, shared, per, timezone }: Meter, { agent, run, at }: Use): string {
  const key = `${id} ${shared ? "*" : agent}`;
  if (typeof per === "number") return key;
  return `${key} ${per === "run" ? run : periodOf(per, timezone, at).start}`;
}

/** Adds a use to the tallies or, with negative weights, takes it back. */
export function tally(
  tx: Tx,
  use: Use,
  weights: { taken: number; ran: number },
  now: number,
  meters = metersOf(tx),
): void {
  for (const meter of meters) {
    const amount = use.amounts[meter.count];
    if (!amount || use.at < meter.since || !covers(meter, use)) continue;
    const leavesAt = typeof meter.per === "number" ? use.at + meter.per : null;
    if (leavesAt !== null && leavesAt <= now) continue;
    const key = tallyKey(meter, use);
    const [taken, ran] = [amount * weights.taken, amount * weights.ran];
    tx.staged.tallies.add({ key, leavesAt: 0, taken, ran });
    if (leavesAt !== null) tx.staged.tallies.add({ key, leavesAt, taken, ran });
  }
}

export type Share = Pick<RequestRow, "countedAt" | "ran" | "cost">;

/** Changes what a request holds of the limits. With a null `countedAt` it holds nothing. */
export function setShare(tx: Tx, row: RequestRow, { countedAt, ran, cost }: Share, now: number): void {
  if (row.countedAt === countedAt && row.ran === ran && row.cost === cost) return;
  const meters = metersOf(tx).filter(({ filling }) => !filling || row.seq >= filling.from);
  if (row.countedAt !== null) tally(tx, requestUse(row, row.countedAt), { taken: -1, ran: -row.ran }, now, meters);
  row.countedAt = countedAt;
  row.ran = ran;
  row.cost = cost;
  if (countedAt !== null) tally(tx, requestUse(row, countedAt), { taken: 1, ran }, now, meters);
}
