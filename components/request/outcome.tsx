"use client";

import type { ReactNode } from "react";
import { JsonCard } from "@/components/call/json-card";
import { VisibleText } from "@/components/call/visible-text";
import { EraseButton } from "@/components/erasure/erase-button";
import { AllowSimilar } from "@/components/grants/allow-similar";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { STATUSES } from "@/components/ui/status-badge";
import type { Role } from "@/lib/model/types/identity";
import type { RequestView, Review, Status } from "@/lib/model/types/request";
import { cancel } from "./actions";
import { anyoneSuffices } from "./approvals";
import { Attempts } from "./attempts";
import { Topic } from "./background";
import { Decisions } from "./decisions";
import { Resolve } from "./resolve";
import { resultTitle, standingOf } from "./words";

const OPEN: Status[] = ["pending_approval", "approved", "executing"];
const UNAPPROVED: Status[] = ["pending_approval", "rejected", "blocked"];

interface OutcomeProps {
  review: Review;
  viewer: Role;
  onChanged: () => void;
}

function isGrantable({ status, decisions, approval, erased }: RequestView): boolean {
  const approved = !UNAPPROVED.includes(status) && decisions.some(({ decision }) => decision === "approve");
  return approved && anyoneSuffices(approval) && !erased?.includes("payload");
}

export function StandingNotice({ request, role }: { request: RequestView; role?: "status" }): ReactNode {
  return (
    <Notice tone={STATUSES[request.status].tone} title={standingOf(request)} role={role}>
      <Decisions decisions={request.decisions} />
      <p className="mt-1.5 text-[0.8125rem] text-muted">
        The agent is told: <VisibleText text={request.cause.message} />
      </p>
    </Notice>
  );
}

/** Where a request stands, who decided, and the way to settle it. */
export function Standing({ review: { request, can }, viewer, onChanged }: OutcomeProps): ReactNode {
  const { id, status, decisions, approval } = request;
  if (status === "pending_approval" && (approval || decisions.length === 0)) return null;
  return (
    <>
      <StandingNotice request={request} role="status" />
      {can.resolve.length > 0 && (
        <Resolve id={id} resolutions={can.resolve} status={status} attempts={request.attempts} reload={onChanged} />
      )}
      {viewer !== "auditor" && isGrantable(request) && (
        <div>
          <AllowSimilar requestId={id} />
        </div>
      )}
    </>
  );
}

/** What came of the call, and the ways to withdraw one that has not started and to erase one that has ended. */
export function Aftermath({ review: { request, attempts, can }, viewer, onChanged }: OutcomeProps): ReactNode {
  return (
    <>
      {request.result !== null && (
        <Topic title={resultTitle(request)}>
          <JsonCard text={request.result} />
        </Topic>
      )}
      {attempts.length > 0 && (
        <Topic title="Attempts">
          <Attempts attempts={attempts} />
        </Topic>
      )}
      {can.cancel && (
        <div>
          <Confirm
            verb="Withdraw"
            subject="this request"
            shown={{ attempts: request.attempts }}
            run={(account, shown) => cancel(account, { id: request.id, shown }).finally(onChanged)}
          >
            The request is cancelled and will not run. The agent is told so.
            {request.attempts > 0 &&
              " If an earlier attempt may have run, the request goes to Needs attention instead."}
          </Confirm>
        </div>
      )}
      {viewer === "admin" && !OPEN.includes(request.status) && (
        <EraseButton id={request.id} attempts={request.attempts} reload={onChanged} />
      )}
    </>
  );
}
