import Link from "next/link";
import type { ReactNode } from "react";
import { revealRequest } from "@/components/credentials/actions";
import { MaskedNotice } from "@/components/credentials/reveal";
import { EditableCall, type EditProps } from "@/components/edit/editable-call";
import { Edited } from "@/components/edit/edited";
import { UnsentEdit } from "@/components/edit/unsent";
import { ErasedNotice } from "@/components/erasure/erased-notice";
import { RunLink } from "@/components/runs/run-link";
import { withQuery } from "@/components/shared/inputs";
import { Badge } from "@/components/ui/badge";
import { StatusBadge } from "@/components/ui/status-badge";
import { Time } from "@/components/ui/time";
import type { Review } from "@/lib/model/types/request";
import { Approvals } from "./approvals";
import { Background } from "./background";
import { Warnings } from "./warnings";

interface DetailProps extends EditProps {
  review: Review;
  /** On its own page the request is the main heading; in the inbox it links there. */
  ownPage?: boolean;
  above?: ReactNode;
  below?: ReactNode;
}

export function Detail({ review, editing, controls, ownPage = false, above, below }: DetailProps): ReactNode {
  const { id, action, agent, run, status, createdAt, payload, edited, erased } = review.request;
  const isKept = !erased?.includes("payload");
  // Once the request has ended, the page shows the call as it was decided, whatever is still being typed.
  const open = status === "pending_approval" ? editing : undefined;
  const Heading = ownPage ? "h1" : "h2";
  return (
    <article className="@container mx-auto flex max-w-7xl flex-col gap-4 px-4 py-4 sm:px-6 sm:py-5">
      <div className="wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2.5">
          <Heading className="min-w-0 font-mono text-base sm:text-lg font-semibold tracking-tight">{action}</Heading>
          <StatusBadge status={status} />
          {review.request.dryRun && <Badge>Dry run</Badge>}
        </div>
        {review.description && <p>{review.description}</p>}
        <p className="mt-0.5 text-[0.8125rem] text-muted">
          Asked by <span className="font-semibold text-ink">{agent}</span> <Time at={createdAt} /> · run{" "}
          <RunLink agent={agent} run={run} step={id} /> ·{" "}
          <Link
            href={ownPage ? withQuery("/audit", { request: id }) : `/requests/${id}`}
            prefetch={false}
            className="link whitespace-nowrap"
          >
            {ownPage ? "History" : "Open page"}
          </Link>
        </p>
      </div>
      <div className="grid items-start gap-x-6 gap-y-5 @4xl:grid-cols-[minmax(0,1fr)_16rem]">
        <div className="flex min-w-0 flex-col gap-4">
          {ownPage && <h2 className="sr-only">Details</h2>}
          {above}
          <Warnings review={review} />
          <Approvals request={review.request} />
          <ErasedNotice erased={erased} />
          <MaskedNotice
            key={`${id} ${review.request.digest}`}
            view={review.request}
            reveal={(account) => revealRequest(account, { id })}
          />
          {isKept && edited && <Edited key={id} edit={edited} payload={payload} />}
          {isKept && <EditableCall review={review} editing={open} controls={controls} />}
          {editing && !open && <UnsentEdit draft={editing.draft} />}
          {!open && below}
        </div>
        <Background review={review} />
      </div>
    </article>
  );
}
