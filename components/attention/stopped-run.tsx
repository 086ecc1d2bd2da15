"use client";

import { type ReactNode, use } from "react";
import { Findings } from "@/components/guards/findings";
import { guardOf } from "@/components/guards/words";
import { RunBadges } from "@/components/runs/badges";
import { Close, Dismiss, Resume } from "@/components/runs/controls";
import { RunLink } from "@/components/runs/run-link";
import { StopFacts } from "@/components/runs/stop";
import { Time } from "@/components/ui/time";
import type { StoppedRun } from "@/lib/model/types/run";
import { Report } from "./board";

export function Stopped({ stopped, canAct }: { stopped: StoppedRun; canAct: boolean }): ReactNode {
  const { agent, run, cause, stopEntry, stoppedAt, tainted, findings } = stopped;
  const control = { agent, run, stop: { stopEntry, closable: true }, onDone: use(Report) };

  return (
    <article
      aria-label={`Run ${run} of ${agent}`}
      className="card grid items-start gap-x-4 gap-y-3 p-4 md:grid-cols-[1fr_auto]"
    >
      <div className="min-w-0">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <h2 className="text-base font-semibold wrap-anywhere">
            {agent}: {guardOf({ code: cause.code })} stopped a run
          </h2>
          <RunBadges run={stopped} />
        </div>
        <p className="mt-1 text-[0.8125rem] text-muted">
          <RunLink agent={agent} run={run} />, <Time at={stoppedAt} />
        </p>
      </div>
      <StopFacts cause={cause} resumable={stopped.resumable} />
      {findings.length > 0 && (
        <div className="col-span-full min-w-0">
          <Findings findings={findings} />
        </div>
      )}
      {canAct && (
        <div className="flex flex-wrap gap-2 md:col-start-2 md:row-start-1">
          <Dismiss {...control} findings={findings} />
          {stopped.resumable && <Resume {...control} tainted={tainted} />}
          <Close {...control} />
        </div>
      )}
    </article>
  );
}
