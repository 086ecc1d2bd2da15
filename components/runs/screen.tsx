"use client";

import { Download } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { JsonCard } from "@/components/call/json-card";
import { revealRun } from "@/components/credentials/actions";
import { MaskedNotice } from "@/components/credentials/reveal";
import { EraseRun } from "@/components/erasure/erase-run";
import { Findings } from "@/components/guards/findings";
import { guardOf } from "@/components/guards/words";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { durationBetween } from "@/components/ui/duration";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { useOutcome } from "@/components/ui/use-outcome";
import type { RunView } from "@/lib/model/types/run";
import type { RunName } from "./address";
import { RunBadges } from "./badges";
import { Close, Dismiss, Resume } from "./controls";
import { Decisions } from "./decisions";
import { Ending } from "./ending";
import { formatCost } from "./step-detail";
import { StopFacts } from "./stop";
import { Transcript } from "./transcript";
import { useRun } from "./use-run";

/** A plus says that some tokens have no price, as on the usage page. */
function modelCostText({ tokens, modelCost, unpricedTokens }: RunView["usage"]): string {
  if (tokens === 0) return "–";
  return unpricedTokens === tokens ? "no price" : formatCost(modelCost) + (unpricedTokens > 0 ? "+" : "");
}

function DryRunNotice({ view: { job, liveWrites } }: { view: RunView }): ReactNode {
  return (
    <Notice tone={liveWrites ? "warn" : "neutral"} title="This is a dry run">
      {liveWrites
        ? `${plural(liveWrites, "write")} of this run really ran, or may have, before the dry run began. `
        : ""}
      Holdpoint simulates the writes that it is asked for, and allowed reads really run.{" "}
      {job === null
        ? "It cannot stop what the agent does without asking."
        : "The job’s command really runs too, and Holdpoint cannot stop what it does without asking."}
    </Notice>
  );
}

function Totals({ view: { usage, startedAt, updatedAt } }: { view: RunView }): ReactNode {
  const totals = {
    Requests: usage.requests,
    "Reported steps": usage.steps,
    "Model calls": usage.modelCalls,
    Tokens: usage.tokens || "unknown",
    "Model cost": modelCostText(usage),
    Time: durationBetween(startedAt, updatedAt),
  };
  return (
    <dl className="card grid grid-cols-3 gap-x-2 gap-y-3 px-4 py-3 sm:grid-cols-6">
      {Object.entries(totals).map(([name, value]) => (
        <div key={name}>
          <dt className="text-xs text-muted">{name}</dt>
          <dd className="text-base font-semibold tabular-nums wrap-anywhere">{value.toLocaleString("en")}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What needs a person's eye before the steps: a stop, findings, a bad ending. */
function Alarms({ view, canAct }: { view: RunView; canAct: boolean }): ReactNode {
  const { agent, run, status, cause, tainted, findings, resumable, closable, stopEntry } = view;
  const lastAlarm = Math.max(stopEntry ?? 0, findings.at(-1)?.entry ?? 0);
  // A later stop or finding outdates what was said of the earlier one.
  const [done, setDone] = useOutcome<{ message: string; alarm: number }>(({ alarm }) => lastAlarm <= alarm);
  const message = done?.message;
  const onDone = (message: string): void => setDone({ message, alarm: lastAlarm });
  const control = { agent, run, stop: { stopEntry, closable }, onDone };
  return (
    <>
      {message && (
        <Notice tone="ok" role="status">
          {message}
        </Notice>
      )}
      {cause && (
        <Notice tone="danger" title={`Stopped by ${guardOf(cause.code === "limit" ? cause : { code: cause.code })}`}>
          <div className="mt-1.5 flex flex-col gap-3">
            <StopFacts cause={cause} resumable={resumable} />
            {canAct && (resumable || closable) && (
              <div className="flex gap-2">
                {resumable && <Resume {...control} tainted={tainted} />}
                {closable && <Close {...control} />}
              </div>
            )}
          </div>
        </Notice>
      )}
      {(status === "invalid_output" || status === "failed") && (
        <Notice tone="danger">
          {status === "failed" ? "The run failed." : "The output does not fit the schema."}{" "}
          <a href="#output" className="link">
            See why
          </a>
        </Notice>
      )}
      {findings.length > 0 && (
        <Section
          title="Possible prompt injection"
          lead={tainted && "The run is tainted: every write goes to a person until its findings are dismissed."}
          actions={canAct && <Dismiss {...control} findings={findings.filter(({ dismissedBy }) => !dismissedBy)} />}
        >
          <Findings findings={findings} />
        </Section>
      )}
    </>
  );
}

interface RunScreenProps extends RunName {
  cursor: string | undefined;
  step: string | undefined;
  /** Null for a run that is too large to come with the page. */
  first: RunView | null;
  canAct: boolean;
  canErase: boolean;
}

export function RunScreen({ agent, run, cursor, step, first, canAct, canErase }: RunScreenProps): ReactNode {
  const { view, fault } = useRun({ agent, run, cursor }, first);
  return (
    <Page
      title={run}
      badges={view && <RunBadges run={view} />}
      lead={
        view && (
          <>
            {view.automatic ? "One hour’s requests that name no run, by " : "A run of "}
            <Link href={`/agents/${agent}`} prefetch={false} className="link">
              {agent}
            </Link>
            , started <Time at={view.startedAt} />.
          </>
        )
      }
      actions={
        <a href={withQuery("/runs/export", { agent, run })} className={buttonClass({ size: "sm" })}>
          <Download aria-hidden />
          Export JSON
        </a>
      }
    >
      {fault && <ProblemNotice problem={{ detail: fault }} />}
      {view ? (
        <>
          <Totals view={view} />
          {view.dryRun && <DryRunNotice view={view} />}
          <Alarms view={view} canAct={canAct} />
          <MaskedNotice view={view} reveal={(account) => revealRun(account, { agent, run })} />
          {view.input !== null && (
            <Section title="Input">
              <JsonCard text={view.input} />
            </Section>
          )}
          <Transcript view={view} cursor={cursor} opened={step} />
          <Decisions decisions={view.decisions} />
          <Ending view={view} />
          {canErase && <EraseRun view={view} />}
        </>
      ) : (
        <p className="text-muted">Loading the run…</p>
      )}
    </Page>
  );
}
