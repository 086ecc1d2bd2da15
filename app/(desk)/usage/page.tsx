import type { Metadata } from "next";
import type { ReactNode } from "react";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { readPeriod } from "@/components/usage/address";
import { dateText } from "@/components/usage/format";
import { Insights } from "@/components/usage/insights";
import { Limits } from "@/components/usage/limits";
import { PeriodPicker } from "@/components/usage/period";
import { Actions, Decisions, Refused } from "@/components/usage/requests";
import { Breakdown, ByDay, Runs } from "@/components/usage/spend";
import { Totals } from "@/components/usage/totals";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Usage" };

export default async function UsagePage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const period = readPeriod((name) => param(params, name));
  const actor = await requireActor(withQuery("/usage", period));
  const answer = await holdpoint().operations.getUsage(actor, period);
  if (!answer.ok && answer.problem.code === "invalid_input") {
    return (
      <Page title="Usage">
        <PeriodPicker from={period.from} to={period.to} />
        <ProblemNotice problem={answer.problem} />
      </Page>
    );
  }
  const usage = unwrap(answer);
  const { from, to, today, timezone, behind, days } = usage;

  return (
    <Page title="Usage" lead={`${from === to ? "" : `${dateText(from)} to `}${dateText(to)}, in ${timezone}.`}>
      <PeriodPicker days={to === today ? days.length : undefined} from={from} to={to} />
      {behind > 0 && (
        <Notice tone="warn" title="These figures are catching up">
          They lack the newest {plural(behind, "audit entry", "audit entries")}. Reload in a moment.
        </Notice>
      )}
      <Totals usage={usage} />
      <Insights insights={usage.insights} />
      <ByDay usage={usage} />
      {usage.jobs.length > 0 &&
        (["jobs", "agents", "models"] as const).map((by) => <Breakdown key={by} usage={usage} by={by} />)}
      <Runs usage={usage} />
      <Actions usage={usage} />
      <Limits usage={usage} />
      <div className="grid items-start gap-6 md:grid-cols-2">
        <Refused usage={usage} />
        <Decisions usage={usage} />
      </div>
    </Page>
  );
}
