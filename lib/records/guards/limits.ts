import type { Queries } from "@/db/queries/queries";
import type { Tally } from "@/db/queries/tallies";
import type { RequestRow } from "@/db/rows";
import type { Staged } from "@/db/staged";
import { describeLimit, formatAmount } from "@/lib/guards/amounts";
import type { LimitUse } from "@/lib/model/types/guard";
import type { Limit, Policy } from "@/lib/policy/policy";
import { covers, type Meter, meterOf, requestUse, tallyKey, type Use } from "./meters";
import type { Stop } from "./stop";

/** One limit as it bears on one use. */
export interface Gauge {
  limit: Limit;
  /** For this agent. */
  max: number;
  key: string;
  /** What the use would add. */
  amount: number;
}

const meters = new WeakMap<Limit, Meter>();

function meterFor(limit: Limit, policy: Policy): Meter {
  const meter = meters.get(limit) ?? meterOf(limit, policy);
  meters.set(limit, meter);
  return meter;
}

/** These count what steps report. Once one is exceeded, it stops requests as well. */
export function countsSteps({ count }: Limit): boolean {
  return count !== "requests" && count !== "paidRequests" && count !== "cost";
}

export function gaugesFor(
  policy: Policy,
  use: Use,
  wanted = (limit: Limit) => countsSteps(limit) || limit.count in use.amounts,
): Gauge[] {
  const gauges: Gauge[] = [];
  for (const limit of policy.limits) {
    const meter = meterFor(limit, policy);
    if (!wanted(limit) || !covers(meter, use)) continue;
    const max = policy.guardsFor(use.agent).limitMax.get(limit.id) ?? limit.max;
    gauges.push({ limit, max, key: tallyKey(meter, use), amount: use.amounts[limit.count] ?? 0 });
  }
  return gauges;
}

/** The gauges that must have room before a request starts. What an earlier attempt of it still holds is its own. */
export function gaugesToStart(policy: Policy, row: RequestRow, at: number): Gauge[] {
  const gauges = gaugesFor(policy, requestUse(row, at)).filter(({ limit }) => !countsSteps(limit));
  return row.ran ? gauges.filter((gauge) => !holdsShare(policy, row, gauge, at)) : gauges;
}

function holdsShare(policy: Policy, row: RequestRow, { limit, key }: Gauge, at: number): boolean {
  const { countedAt } = row;
  if (countedAt === null || (typeof limit.per === "number" && countedAt + limit.per <= at)) return false;
  return key === tallyKey(meterFor(limit, policy), requestUse(row, countedAt));
}

/** The gauges that must have room for a waiting request to cost more, each with what it would need beyond its share. */
export function gaugesToRaise(policy: Policy, row: RequestRow, cost: number | null, at: number): Gauge[] {
  const before = new Map(gaugesFor(policy, requestUse(row, at)).map(({ limit, amount }) => [limit, amount]));
  return gaugesFor(policy, requestUse({ ...row, cost }, at)).flatMap((gauge) => {
    const more = gauge.amount - (before.get(gauge.limit) ?? 0);
    if (more <= 0) return [];
    return holdsShare(policy, row, gauge, at) ? { ...gauge, amount: more } : gauge;
  });
}

/** Some tallies as of one moment, plus what the unit has counted since. Check and count share the lock. */
export class Tallies {
  readonly #stored: Map<string, Tally>;
  readonly #staged: Staged | undefined;

  private constructor(stored: Map<string, Tally>, staged?: Staged) {
    this.#stored = stored;
    this.#staged = staged;
  }

  static async load({ q, staged }: { q: Queries; staged?: Staged }, keys: string[], now: number): Promise<Tallies> {
    return new Tallies(await q.tallies([...new Set(keys)], now), staged);
  }

  count(key: string, which: keyof Tally): number {
    return (this.#stored.get(key)?.[which] ?? 0) + (this.#staged?.tallies.get({ key, leavesAt: 0 })?.[which] ?? 0);
  }

  /** The first gauge without room: among all that was `taken` for a submission, among what `ran` for a start. */
  full(gauges: Gauge[], which: keyof Tally): Stop | undefined {
    const gauge = gauges.find(({ key, amount, max }) => this.count(key, which) + amount > max);
    if (!gauge) return undefined;
    const { limit, max, key, amount } = gauge;
    const format = (units: number): string => formatAmount(limit.count, units);
    const needs = amount > 0 ? `, and this needs ${format(amount)}` : "";
    const detail = `It allows ${describeLimit(limit, max)}; ${format(this.count(key, which))} used${needs}. ${advice(gauge)}`;
    return { code: "limit", rule: limit.id, detail };
  }

  use({ limit, max, key, amount }: Gauge): LimitUse {
    const format = (units: number): string => formatAmount(limit.count, units);
    const share = (units: number): number => units / Math.max(max, 1);
    const [used, ran] = [this.count(key, "taken"), this.count(key, "ran")];
    return {
      id: limit.id,
      text: describeLimit(limit, max),
      description: limit.description,
      max: format(max),
      used: format(used),
      ran: format(ran),
      amount: amount > 0 ? format(amount) : null,
      shares: { used: share(used), ran: share(ran), amount: share(amount) },
      wouldWait: amount > 0 && ran + amount > max,
    };
  }
}

function advice({ limit: { per }, amount, max }: Gauge): string {
  if (amount > max || per === "run") return "Only an admin can make room, by raising the limit.";
  return `There is room again ${typeof per === "number" ? "as earlier uses leave the window" : `the next ${per}`}, or when an admin raises the limit.`;
}
