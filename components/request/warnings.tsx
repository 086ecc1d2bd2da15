import Link from "next/link";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { Notice } from "@/components/ui/notice";
import { StatusBadge } from "@/components/ui/status-badge";
import { Time } from "@/components/ui/time";
import type { Review } from "@/lib/model/types/request";
import { Decisions } from "./decisions";
import { Taint } from "./taint";

function Earlier({ related }: Pick<Review, "related">): ReactNode {
  if (!related) return null;
  return (
    <>
      <Link href={`/requests/${related.request.id}`} prefetch={false} className="link">
        See the earlier request
      </Link>{" "}
      <StatusBadge status={related.request.status} />
      <Decisions decisions={related.decisions} />
    </>
  );
}

/** What a person should know before reading the call. */
export function Warnings({ review }: { review: Review }): ReactNode {
  const { request, related, limits, attempts } = review;
  const { flags, cause, status } = request;
  const rejected = flags.includes("rejected_before") || cause.code === "already_rejected";
  const duplicate = flags.includes("duplicate");
  const full = status === "pending_approval" ? limits.filter(({ wouldWait }) => wouldWait) : [];
  return (
    <>
      {flags.includes("may_have_run") && (
        <Notice tone="danger" title="It may have run already">
          An earlier attempt had no clear answer. Approving sends it again, so check at the target first.
          {attempts.slice(-1).map(({ number, startedAt, detail }) => (
            <p key={number} className="mt-1.5">
              Attempt {number}, <Time at={startedAt} />
              {detail && (
                <>
                  : <VisibleText text={detail} />
                </>
              )}
            </p>
          ))}
          {/* With a quorum, the retry is listed among the approvals. */}
          {!request.approval && <Decisions decisions={request.decisions.slice(-1)} />}
        </Notice>
      )}
      <Taint review={review} />
      {full.length > 0 && (
        <Notice tone="warn" title="An approval would have to wait for room">
          Calls that ran leave too little under {full.map(({ id, text }) => `the limit ${id} (${text})`).join(" and ")}.
          It starts once it fits, unless it expires first.
        </Notice>
      )}
      {cause.code === "call_changed" && (
        <Notice tone="warn" title="The call has changed">
          The policy changed what this request would send, so the call below needs an approval of its own.
        </Notice>
      )}
      {flags.includes("edited_before") && (
        <Notice tone="warn" title="A person edited this same call before">
          The agent asks again for what was corrected. <Earlier related={related} />
        </Notice>
      )}
      {(rejected || duplicate) && (
        <Notice
          tone="warn"
          title={rejected ? "A person rejected this same call before" : "The agent sent this call before"}
        >
          {duplicate && status === "pending_approval" && "Approving it may do the same thing twice. "}
          <Earlier related={related} />
        </Notice>
      )}
    </>
  );
}
