import type { Sum } from "@/db/queries/usage";
import type { Figure } from "@/db/usage-tables";
import { DECIMALS } from "@/lib/guards/amounts";
import { grouped } from "@/lib/model/grouped";
import type {
  ActionUsage,
  BlockedAction,
  Decisions,
  RefusedAction,
  RequestCounts,
  Spend,
  SpendShare,
  UsageSummary,
} from "@/lib/model/types/usage";
import { HAPPENINGS } from "./count-requests";
import type { ModelParts } from "./count-spend";
import { quantileOf, WAIT_BOUNDS_MS } from "./waits";

type Amount = Pick<Sum, "figure" | "part" | "amount">;

export const modelMoney = (units: number): number => units / 10 ** DECIMALS.modelCost;
export const actionMoney = (units: number): number => units / 10 ** DECIMALS.cost;

export function only<Item extends Amount>(sums: Item[], ...figures: Figure[]): Item[] {
  return sums.filter(({ figure }) => figures.includes(figure));
}

/** Of one part, or of all. */
export function amountOf(sums: Amount[], part?: string): number {
  return sums.reduce((sum, row) => (part === undefined || row.part === part ? sum + row.amount : sum), 0);
}

export function ratio(part: number | null, whole: number | null): number | null {
  return part === null || !whole ? null : part / whole;
}

/** From rows of either `models` or `jobs`. */
export function spendOf(sums: Amount[]): Spend {
  const of = (part: keyof ModelParts): number => amountOf(sums, part);
  const known = (amount: number): number | null => (of("reported") > 0 ? amount : null);
  return {
    tokens: known(of("input") + of("output")),
    inputTokens: known(of("input")),
    cachedInputTokens: known(of("cached")),
    outputTokens: known(of("output")),
    modelCost: of("priced") > 0 ? modelMoney(of("cost")) : null,
    unpricedTokens: of("unpriced"),
    modelCalls: of("calls"),
    unreportedCalls: of("calls") - of("reported"),
  };
}

export function shareOf(sums: Amount[], whole: Spend): SpendShare {
  const spend = spendOf(sums);
  return {
    ...spend,
    tokenShare: ratio(spend.tokens, whole.tokens),
    costShare: ratio(spend.modelCost, whole.modelCost),
  };
}

export function requestCountsOf(sums: Amount[]): RequestCounts {
  const rows = only(sums, "requests");
  return Object.fromEntries(HAPPENINGS.map((happening) => [happening, amountOf(rows, happening)])) as RequestCounts;
}

function actionCostOf(sums: Sum[]): number | null {
  const paid = only(sums, "paid");
  return paid.length > 0 ? actionMoney(amountOf(paid, "cost")) : null;
}

/** The most submitted first. */
export function actionsOf(sums: Sum[]): ActionUsage[] {
  return [...grouped(only(sums, "requests", "paid"), ({ name }) => name)]
    .map(([action, rows]) => ({ action, ...requestCountsOf(rows), cost: actionCostOf(rows) }))
    .sort((one, other) => other.submitted - one.submitted || one.action.localeCompare(other.action));
}

function blockedOf(sums: Sum[]): BlockedAction[] {
  return [...grouped(only(sums, "blocked"), ({ name, part, rule }) => `${name}\n${part}\n${rule}`).values()]
    .map((rows) => {
      const { name, part, rule } = rows[0];
      return { action: name, code: part, rule: rule || null, count: amountOf(rows) };
    })
    .sort((one, other) => other.count - one.count || one.action.localeCompare(other.action));
}

export function refusedOf(blocked: BlockedAction[], actions: ActionUsage[]): RefusedAction[] {
  const rejected = actions.flatMap(({ action, rejected, already_rejected }): RefusedAction[] => [
    { action, status: "rejected", code: "decision", rule: null, count: rejected },
    { action, status: "rejected", code: "already_rejected", rule: null, count: already_rejected },
  ]);
  return [...blocked.map((row): RefusedAction => ({ ...row, status: "blocked" })), ...rejected]
    .filter(({ count }) => count > 0)
    .sort((one, other) => other.count - one.count);
}

export function decisionsOf(sums: Sum[]): Decisions {
  const { approved, rejected } = requestCountsOf(sums);
  const waits = only(sums, "waits");
  const buckets = WAIT_BOUNDS_MS.map((bound) => ({
    upToMs: Number.isFinite(bound) ? bound : null,
    count: amountOf(waits, String(bound)),
  }));
  return {
    approved,
    rejected,
    approvalRate: ratio(approved, approved + rejected),
    rejectionRate: ratio(rejected, approved + rejected),
    medianMs: quantileOf(buckets, 0.5),
    p95Ms: quantileOf(buckets, 0.95),
    buckets,
  };
}

export function summaryOf(sums: Sum[]): UsageSummary {
  return {
    ...spendOf(only(sums, "jobs")),
    actionCost: actionCostOf(sums),
    requests: requestCountsOf(sums),
    blocked: blockedOf(sums),
  };
}
