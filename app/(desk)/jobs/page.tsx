import type { Metadata } from "next";
import type { ReactNode } from "react";
import { JobCard } from "@/components/jobs/card";
import { NoJobs } from "@/components/jobs/empty";
import { KeepFresh } from "@/components/jobs/keep-fresh";
import { describePage } from "@/components/jobs/words";
import { requireActor } from "@/components/server/session";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { ProblemNotice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { SearchForm } from "@/components/ui/search-form";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Jobs" };

const LEAD = "A job is a run that is expected on a schedule. It is OK only when a run has proved it.";

export default async function JobsPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const [q, cursor] = [param(params, "q"), param(params, "cursor")];
  const actor = await requireActor(withQuery("/jobs", { q, cursor }));
  const { operations, publicUrl } = holdpoint();
  const answer = await operations.inspectJobs(actor, { q, cursor });
  if (!answer.ok) {
    return (
      <Page title="Jobs" lead={LEAD}>
        <ProblemNotice problem={answer.problem} />
      </Page>
    );
  }
  const { items, total, next } = answer.value;
  const isPart = Boolean(q) || items.length < total;
  return (
    <Page title="Jobs" lead={LEAD} actions={isPart && <SearchForm path="/jobs" label="Job or agent" q={q} />}>
      <KeepFresh />
      {isPart ? <p className="-mb-3 text-muted">{describePage(answer.value)}</p> : total === 0 && <NoJobs />}
      {items.map((job) => (
        <JobCard key={job.name} job={job} publicUrl={publicUrl} isAdmin={actor.role === "admin"} />
      ))}
      <PageLinks
        hrefAt={(at) => withQuery("/jobs", { q, cursor: at })}
        cursor={cursor}
        next={next}
        words={["First jobs", "More jobs"]}
      />
    </Page>
  );
}
