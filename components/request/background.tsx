import Link from "next/link";
import type { ReactNode } from "react";
import { LongText } from "@/components/call/long-text";
import { VisibleText } from "@/components/call/visible-text";
import { GrantCitation } from "@/components/grants/citation";
import { LimitGauge } from "@/components/guards/limits";
import { StatusBadge } from "@/components/ui/status-badge";
import { Time } from "@/components/ui/time";
import type { CauseCode, RequestSummary, Review } from "@/lib/model/types/request";
import { Summary } from "./summary";

const EFFECTS = { allow: "allows", hold: "holds", block: "blocks" };

/** Reasons for holding a request that the policy's rules may allow. */
const HELD_FOR: Partial<Record<CauseCode, string>> = {
  duplicate: "An equal call is running or may have run.",
  rejected_before: "A person rejected an equal call in this run.",
  edited_before: "A person edited an equal call, and the agent asks for the original again.",
  approval_lapsed: "An approval that it had no longer counts.",
  call_changed: "The call is no longer the one that was first shown.",
  injection: "Text in this run looked like a prompt injection, so this write needs a person.",
};

/** Verdicts that block ahead of the rules, or after them. */
const REFUSALS = new Map([
  ["schema", "Its payload is not valid for this action."],
  ["scope", "It is outside the scope of the agent’s key."],
  ["cost", "Its cost is negative or could not be worked out."],
]);

export function Topic({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="min-w-0 wrap-anywhere">
      <h3 className="mb-1.5 text-xs font-semibold text-muted">{title}</h3>
      {children}
    </section>
  );
}

function Verdict({ review: { request, rule } }: { review: Review }): ReactNode {
  const { verdict, cause, status, expiresAt } = request;
  const waits = status === "pending_approval";
  const ruleName = <code className="font-semibold">{verdict.rule}</code>;
  const refusal = verdict.effect === "block" && cause.code !== "rule" ? REFUSALS.get(verdict.rule) : undefined;
  const errored = cause.code === "rule" && cause.detail;
  return (
    <Topic title={waits ? "Why it was held" : "What the policy said"}>
      <div className="flex flex-col gap-1.5">
        {waits && HELD_FOR[cause.code] && <p>{HELD_FOR[cause.code]}</p>}
        <p>
          {verdict.rule === "default" && `No rule covers it, and the policy ${EFFECTS[verdict.effect]} by default.`}
          {refusal}
          {verdict.rule !== "default" && !refusal && (
            <>
              The rule {ruleName} {EFFECTS[verdict.effect]} it{rule?.description ? `: ${rule.description}` : "."}
            </>
          )}
        </p>
        {request.grant && (
          <p>
            <GrantCitation id={request.grant} />
          </p>
        )}
        {rule?.when && (
          <code className="block rounded-md bg-sunken px-2.5 py-1.5 text-xs leading-5">
            <span className="text-muted">when </span>
            <VisibleText text={rule.when} code />
          </code>
        )}
        {errored && (
          <p className="text-warn">
            Its condition could not be worked out, which counts as a match: <VisibleText text={errored} />
          </p>
        )}
        <p className="text-xs text-muted">
          {verdict.policyVersion > 0 ? `Policy version ${verdict.policyVersion}` : "No policy has been applied"}
          {waits && (
            <>
              {" "}
              ·{" "}
              {expiresAt ? (
                <>
                  Expires <Time at={expiresAt} />
                </>
              ) : (
                "Never expires"
              )}
            </>
          )}
        </p>
      </div>
    </Topic>
  );
}

function Before({ requests }: { requests: RequestSummary[] }): ReactNode {
  if (requests.length === 0) return <p className="text-muted">Nothing. This is its first request.</p>;
  return (
    <ol className="-mx-2">
      {requests.map(({ id, action, status, payloadStart, createdAt }) => (
        <li key={id}>
          <Link href={`/requests/${id}`} prefetch={false} className="block rounded-md px-2 py-1.5 hover:bg-sunken">
            <span className="flex flex-wrap items-center justify-between gap-x-2">
              <code className="min-w-0 font-medium">{action}</code>
              <StatusBadge status={status} />
            </span>
            <span className="mt-0.5 block text-xs text-muted">
              <Summary action={action} payloadStart={payloadStart} /> · <Time at={createdAt} />
            </span>
          </Link>
        </li>
      ))}
    </ol>
  );
}

/** What stands beside the call: the policy's word, the agent's word, and what came before. */
export function Background({ review }: { review: Review }): ReactNode {
  const { reason } = review.request;
  return (
    <div className="flex min-w-0 flex-col gap-5">
      <Verdict review={review} />
      {review.can.whyNotEdit && review.can.approve && (
        <Topic title="Why you cannot edit it">{review.can.whyNotEdit}</Topic>
      )}
      {review.limits.length > 0 && (
        <Topic title="Limits">
          <ul className="flex flex-col gap-3">
            {review.limits.map((limit) => (
              <LimitGauge key={limit.id} limit={limit} />
            ))}
          </ul>
        </Topic>
      )}
      {reason && (
        <Topic title="The agent’s own claim">
          <blockquote className="rounded-md border border-dashed border-edge px-3 py-2">
            <LongText text={reason} preview={600} />
          </blockquote>
          <p className="mt-1.5 text-xs text-muted">The agent wrote this reason. Nothing has checked it.</p>
        </Topic>
      )}
      <Topic title="What this agent did just before">
        <Before requests={review.before} />
      </Topic>
    </div>
  );
}
