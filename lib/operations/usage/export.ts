import * as z from "zod";
import { csvHeader, csvRecords, proseCell } from "@/lib/model/csv";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { Usage, UsageTable } from "@/lib/model/types/usage";
import type { Gate } from "@/lib/records/gate";
import { HAPPENINGS } from "@/lib/records/usage/count-requests";
import { periodQuery } from "@/lib/records/usage/period";
import { usageView } from "@/lib/records/usage/view";

const SPEND = [
  ...["tokens", "tokenShare", "inputTokens", "cachedInputTokens", "outputTokens"],
  ...["modelCost", "costShare", "unpricedTokens", "modelCalls", "unreportedCalls"],
];

/** Spreadsheets read columns by position, so a new one goes at the end. */
const BEFORE_COST = HAPPENINGS.filter((happening) => happening !== "granted");

const TABLES: Record<UsageTable, { columns: string[]; rows(usage: Usage): object[] }> = {
  days: {
    columns: ["date", ...SPEND, ...HAPPENINGS],
    rows: ({ days }) => days.map((day) => ({ ...day, ...day.requests })),
  },
  jobs: { columns: ["name", ...SPEND, "runs", "unreportedRuns"], rows: ({ jobs }) => jobs },
  agents: { columns: ["name", ...SPEND], rows: ({ agents }) => agents },
  models: { columns: ["name", ...SPEND], rows: ({ models }) => models },
  actions: { columns: ["action", ...BEFORE_COST, "cost", "granted"], rows: ({ actions }) => actions },
  refused: { columns: ["action", "status", "code", "rule", "count"], rows: ({ refused }) => refused },
  runs: {
    columns: ["agent", "run", "job", "tokens", "modelCost", "unpricedTokens", "actionCost"],
    rows: ({ runs }) => [
      ...new Map([...runs.byModelCost, ...runs.byActionCost].map((run) => [`${run.agent}/${run.run}`, run])).values(),
    ],
  },
  limits: {
    columns: ["id", "text", "agent", "run", "share", "refused", "delayed", "errors"],
    rows: ({ limits }) =>
      limits.map(({ use, errors, ...limit }) => ({
        ...use,
        ...limit,
        share: use.shares.used,
        errors: errors.reduce((sum, { count }) => sum + count, 0),
      })),
  },
  decisions: { columns: ["upToMs", "count"], rows: ({ decisions }) => decisions.buckets },
};

export const usageExportQuery = periodQuery.extend({
  table: z.enum(Object.keys(TABLES) as UsageTable[]).default("days"),
});

function withTextKept(row: object): object {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name, typeof value === "string" ? proseCell(value) : value]),
  );
}

/** One table of a period's figures as CSV. What is unknown is an empty cell. */
export async function exportUsage(gate: Gate, actor: Actor, input: unknown): Promise<AsyncIterable<string>> {
  requireReader(actor);
  const { table, ...period } = parseInput(usageExportQuery, input);
  const usage = await usageView(gate, period);
  // A file has no place to say that it is incomplete.
  if (usage.behind > 0) {
    const detail = `The figures still lack ${usage.behind} audit entries. Try again shortly.`;
    throw new Problem("not_yet", detail, { retryAfterSeconds: 5 });
  }
  const { columns, rows } = TABLES[table];
  return (async function* () {
    yield csvHeader(columns) + csvRecords(rows(usage).map(withTextKept), columns);
  })();
}
