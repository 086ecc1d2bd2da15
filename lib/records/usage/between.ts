import type { Sum, Window } from "@/db/queries/usage";
import { grouped } from "@/lib/model/grouped";
import type { UsageSummary } from "@/lib/model/types/usage";
import type { Gate } from "@/lib/records/gate";
import { dayOf, hourOf } from "./calendar";
import { spendOf, summaryOf } from "./figures";
import { foldForReader } from "./fold";
import { daysOf } from "./period";

export const ALL_TIME: Window = { span: "all", from: 0, to: 1 };

/** Each end is taken back to the start of its hour, so spans that follow each other count everything once. */
async function sumsBetween(gate: Gate, from: number, to: number): Promise<Sum[]> {
  await foldForReader(gate);
  const { timezone } = (await gate.config.current()).policy;
  return gate.store.read.usageSums({
    span: "hour",
    from: hourOf(timezone, from).start,
    to: hourOf(timezone, to).start,
  });
}

/** What was spent, asked for and blocked, in whole hours. It writes, so call it outside a unit. */
export async function usageBetween(gate: Gate, from: number, to: number): Promise<UsageSummary> {
  return summaryOf(await sumsBetween(gate, from, to));
}

/** The tokens of each job that reported any, and all tokens, in the days that the usage page shows at first. */
export async function recentTokens(gate: Gate): Promise<{ byJob: Map<string, number>; total: number }> {
  await foldForReader(gate);
  const { timezone } = (await gate.config.current()).policy;
  const rows = await gate.store.read.jobTokens(daysOf({}, dayOf(timezone, gate.now())));
  const byJob = new Map<string, number>();
  for (const [job, own] of grouped(rows, ({ name }) => name)) {
    const { tokens } = spendOf(own);
    if (tokens !== null) byJob.set(job, tokens);
  }
  return { byJob, total: spendOf(rows).tokens ?? 0 };
}
