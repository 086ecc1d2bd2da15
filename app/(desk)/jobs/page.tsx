import type { Metadata } from "next";
import type { ReactNode } from "react";
import { JobCard } from "@/components/jobs/card";
import { NoJobs } from "@/components/jobs/empty";
import { KeepFresh } from "@/components/jobs/keep-fresh";
import { isTroubled } from "@/components/jobs/words";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { Page } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Jobs" };

export default async function JobsPage(): Promise<ReactNode> {
  const actor = await requireActor("/jobs");
  const { operations, publicUrl } = holdpoint();
  const jobs = unwrap(await operations.inspectJobs(actor));
  return (
    <Page title="Jobs" lead="A job is a run that is expected on a schedule. It is OK only when a run has proved it.">
      <KeepFresh />
      {jobs.length === 0 && <NoJobs />}
      {jobs
        .toSorted((one, other) => Number(isTroubled(other)) - Number(isTroubled(one)))
        .map((job) => (
          <JobCard key={job.name} job={job} publicUrl={publicUrl} isAdmin={actor.role === "admin"} />
        ))}
    </Page>
  );
}
