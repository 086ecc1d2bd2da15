import type { ReactNode } from "react";
import { LongText } from "@/components/call/long-text";
import { RunLink } from "@/components/runs/run-link";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { JobDetail, JobRunView } from "@/lib/model/types/job";
import { factsOf, span, zoned } from "./words";

const HEADLINES: Partial<Record<JobRunView["outcome"], string>> = {
  invalid_output: "A run’s output was not valid",
  unproven: "A run did not prove itself",
  hung: "A run hung",
};

/** A dry run, the start that did not come, and the run that is stopped or has failed. */
export function Trouble({ job }: { job: JobDetail }): ReactNode {
  const { state, missedAt, failedRun, error, problems } = job;
  const facts = failedRun ? factsOf(failedRun) : [];
  const stopped = job.history.find(({ outcome }) => outcome === "stopped");
  return (
    <>
      {job.dryRun && (
        <Notice tone="warn" title={`Its agent ${job.agent} is in a dry run`}>
          Holdpoint still notices a missed start, but simulates the writes that it is asked for, so no run proves the
          job. An admin can end the dry run on the agent’s page.
        </Notice>
      )}
      {stopped && (
        <Notice tone="danger" title="A guard, a limit or a pause has stopped a run">
          <p className="mt-1 text-[0.8125rem] text-muted">
            <RunLink agent={stopped.agent} run={stopped.run} /> · started <Time at={stopped.startedAt} />
          </p>
        </Notice>
      )}
      {missedAt && (
        <Notice tone={state === "silent" ? "danger" : "warn"} title={`Due ${zoned(missedAt, job)}, and not started`}>
          {state === "silent"
            ? "Check that its scheduler runs, uses this time zone and can reach Holdpoint."
            : `It counts as silent after a grace of ${span(job.graceMs)}.`}
        </Notice>
      )}
      {failedRun && (
        <Notice
          tone="danger"
          title={(HEADLINES[failedRun.outcome] ?? "A run failed") + (facts.length > 0 ? `: ${facts.join(", ")}` : "")}
        >
          {[...new Set(error === null ? problems : [error, ...problems])].map((problem) => (
            <div key={problem}>
              <LongText text={problem} />
            </div>
          ))}
          <p className="mt-1 text-[0.8125rem] text-muted">
            <RunLink agent={failedRun.agent} run={failedRun.run} /> · started <Time at={failedRun.startedAt} />
          </p>
        </Notice>
      )}
    </>
  );
}
