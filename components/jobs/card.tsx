import Link from "next/link";
import type { ReactNode } from "react";
import { LongText } from "@/components/call/long-text";
import { runHref } from "@/components/runs/address";
import { Badge } from "@/components/ui/badge";
import { Facts } from "@/components/ui/rows";
import { Terms } from "@/components/ui/terms";
import { Time } from "@/components/ui/time";
import { percent } from "@/components/usage/format";
import type { JobDetail } from "@/lib/model/types/job";
import { HistoryStrip, HistoryTable } from "./history";
import { Trouble } from "./trouble";
import { Wiring } from "./wiring";
import { span, stateOf, zoned } from "./words";

const OUTPUT_PREVIEW = 300;

function Fold({ title, open, children }: { title: string; open?: boolean; children: ReactNode }): ReactNode {
  return (
    <details open={open} className="border-t">
      <summary className="px-4 py-2.5 font-medium text-muted -outline-offset-2 hover:text-ink">{title}</summary>
      <div className="px-4 pb-4">{children}</div>
    </details>
  );
}

function LastOutput({ output }: { output: NonNullable<JobDetail["lastOutput"]> }): ReactNode {
  if (output.text.trim() === "") return <span className="text-muted">None is stored</span>;
  return (
    <>
      <div className="font-mono text-code">
        <LongText text={output.text} code preview={OUTPUT_PREVIEW} />
      </div>
      {output.cut && (
        <Link href={`${runHref(output)}#output`} prefetch={false} className="link">
          This is how it begins; see all of it
        </Link>
      )}
    </>
  );
}

function Tokens({ job: { tokens, tokenShare } }: { job: JobDetail }): ReactNode {
  if (tokens === null) return <span className="text-muted">Unknown: no run has reported any in the last 7 days</span>;
  const share = percent(tokenShare ?? 0);
  return `${tokens.toLocaleString("en")} in the last 7 days, ${share} of all tokens`;
}

export function JobCard(props: { job: JobDetail; publicUrl: string; isAdmin: boolean }): ReactNode {
  const { job } = props;
  const { name, schedule, nextAt, requires, lastOutput, history } = job;
  const [tone, state] = stateOf(job);
  return (
    <section id={`job-${name}`} aria-label={name} className="card min-w-0">
      <div className="flex flex-col gap-3 p-4">
        <div>
          <div className="flex flex-wrap items-center gap-x-2">
            <h2 className="text-base font-semibold wrap-anywhere">{name}</h2> <Badge tone={tone}>{state}</Badge>
          </div>
          {job.description && <p className="mt-0.5 wrap-anywhere">{job.description}</p>}
          <Facts>
            <span>Agent {job.agent}</span>
            <span>{"cron" in schedule ? <code>{schedule.cron}</code> : `Every ${span(schedule.everyMs)}`}</span>
            <span>Grace {span(job.graceMs)}</span>
            <span>Runs for up to {span(job.maxRuntimeMs)}</span>
            {requires.length > 0 && <span>Requires {requires.join(", ")}</span>}
          </Facts>
        </div>
        <Trouble job={job} />
        <Terms>
          <dt>Next run</dt>
          <dd>
            {nextAt ? (
              <>
                {zoned(nextAt, job)} <span className="text-muted">·</span> <Time at={nextAt} className="text-muted" />
              </>
            ) : (
              "Never"
            )}
          </dd>
          <dt>Last success</dt>
          <dd>{job.lastSuccessAt ? <Time at={job.lastSuccessAt} /> : <span className="text-muted">None yet</span>}</dd>
          <dt className="self-center">Recent runs</dt>
          <dd className="self-center">
            <HistoryStrip job={job} />
          </dd>
          <dt>Tokens</dt>
          <dd>
            <Tokens job={job} />
          </dd>
          {job.provenByPing && (
            <>
              <dt>Proof</dt>
              <dd>
                Its output is unchecked.{" "}
                <span className="text-muted">
                  To check it, give the job an <code>outputSchema</code> or <code>requires</code>.
                </span>
              </dd>
            </>
          )}
          {lastOutput && (
            <>
              <dt>Last output</dt>
              <dd className="min-w-0">
                <LastOutput output={lastOutput} />
              </dd>
            </>
          )}
        </Terms>
      </div>
      {history.length > 0 && (
        <Fold title="Runs">
          <HistoryTable job={job} />
        </Fold>
      )}
      <Fold title="How to connect it" open={job.state === "new"}>
        <Wiring {...props} />
      </Fold>
    </section>
  );
}
