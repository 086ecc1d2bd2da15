import type { Queries } from "@/db/queries/queries";
import type { Sum, Window } from "@/db/queries/usage";
import { grouped } from "@/lib/model/grouped";
import { parseInput } from "@/lib/model/input";
import { DAY } from "@/lib/model/time";
import type { DayUsage, JobSpend, NamedSpend, Spend, Usage, UsageQuery } from "@/lib/model/types/usage";
import type { Gate } from "@/lib/records/gate";
import { ALL_TIME } from "./between";
import { dateOf, dayOf } from "./calendar";
import {
  actionsOf,
  amountOf,
  decisionsOf,
  only,
  ratio,
  refusedOf,
  requestCountsOf,
  shareOf,
  spendOf,
  summaryOf,
} from "./figures";
import { foldForReader } from "./fold";
import { guardInsights, jobInsights } from "./insights";
import { limitsOf } from "./limits";
import { daysOf, periodQuery } from "./period";
import { costliestRuns } from "./runs";

function mostTokensFirst(one: NamedSpend, other: NamedSpend): number {
  return (other.tokens ?? -1) - (one.tokens ?? -1) || (one.name ?? "").localeCompare(other.name ?? "");
}

function spendsBy(column: "agent" | "name", sums: Sum[], whole: Spend): NamedSpend[] {
  return [...grouped(sums, (row) => row[column])]
    .map(([name, rows]) => ({ name: name || null, ...shareOf(rows, whole) }))
    .sort(mostTokensFirst);
}

function jobSpends(sums: Sum[], whole: Spend): JobSpend[] {
  return [...grouped(sums, ({ name }) => name)]
    .map(([name, rows]) => {
      const reported = amountOf(rows, "reportedRuns");
      // Of the runs without a job, only those that report usage are counted.
      const runs = Math.max(amountOf(rows, "runs"), reported);
      return { name: name || null, ...shareOf(rows, whole), runs, unreportedRuns: runs - reported };
    })
    .sort(mostTokensFirst);
}

async function eachDay(q: Queries, window: Window, whole: Spend): Promise<DayUsage[]> {
  const series = grouped(await q.usageSeries(window), ({ start }) => start);
  return Array.from({ length: (window.to - window.from) / DAY }, (_, index) => {
    const day = window.from + index * DAY;
    const rows = series.get(day) ?? [];
    const tokensByJob = [...grouped(only(rows, "jobs"), ({ name }) => name)].flatMap(([name, own]) => {
      const { tokens } = spendOf(own);
      return tokens ? [{ name: name || null, tokens }] : [];
    });
    return { date: dateOf(day), ...shareOf(only(rows, "jobs"), whole), tokensByJob, requests: requestCountsOf(rows) };
  });
}

/** All figures of a period. It reads roll-ups only, so its cost does not grow with the number of requests. */
export async function usageView(gate: Gate, query: UsageQuery): Promise<Usage> {
  const q = gate.store.read;
  const config = await gate.config.current();
  const { timezone } = config.policy;
  const now = gate.now();
  const today = dayOf(timezone, now);
  const window = daysOf(parseInput(periodQuery, query), today);
  const behind = await foldForReader(gate);
  const sums = await q.usageSums(window);
  const { blocked, ...summary } = summaryOf(sums);
  const actions = actionsOf(sums);
  const spent = only(sums, "jobs");
  const jobs = jobSpends(spent, summary);
  const days = await eachDay(q, window, summary);
  const reported = amountOf(spent, "reportedRuns");
  return {
    from: dateOf(window.from),
    to: dateOf(window.to - DAY),
    today: dateOf(today),
    timezone,
    behind,
    ...summary,
    days,
    jobs,
    agents: spendsBy("agent", spent, summary),
    models: spendsBy("name", only(sums, "models"), summary),
    actions,
    refused: refusedOf(blocked, actions),
    runs: {
      reported,
      meanTokens: ratio(summary.tokens, reported),
      meanModelCost: ratio(summary.modelCost, reported),
      byModelCost: await costliestRuns(q, "models", days),
      byActionCost: await costliestRuns(q, "actions", days),
    },
    limits: await limitsOf(gate, config, sums),
    decisions: decisionsOf(sums),
    insights: [
      ...(await jobInsights(q, config.policy, jobs, { days: window, now })),
      // What is not folded in yet may hold the one time that a guard fired.
      ...(behind > 0 ? [] : guardInsights(config, await q.usageSums(ALL_TIME))),
    ],
  };
}
