import { CircleAlert, CircleCheck, CircleX } from "lucide-react";
import { memo, type ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { ApprovalBadges } from "@/components/request/approvals";
import { Badge } from "@/components/ui/badge";
import { STATUSES } from "@/components/ui/status-badge";
import { Time } from "@/components/ui/time";
import type { DecisionOutcome } from "@/lib/model/types/decision";
import { FieldList } from "./field-list";
import type { Member } from "./oddities";

const StillFields = memo(FieldList);

const LOOKS = {
  refused: [CircleAlert, "text-warn"],
  rejected: [CircleX, "text-danger"],
  approved: [CircleCheck, "text-ok"],
} as const;

function sentenceOf(outcome: DecisionOutcome): string {
  if (!outcome.ok) {
    const { code, detail } = outcome.problem;
    return `Skipped. ${code === "stale_digest" ? "It has changed since it was shown here. Open it to see how." : detail}`;
  }
  if (outcome.status === "pending_approval") return "Approved by you. It needed more approvals than yours.";
  return `${STATUSES[outcome.status].label}.`;
}

function Outcome({ outcome }: { outcome: DecisionOutcome }): ReactNode {
  const [Icon, tone] = LOOKS[!outcome.ok ? "refused" : outcome.status === "rejected" ? "rejected" : "approved"];
  return (
    <p className={`mb-1.5 font-medium ${tone}`}>
      <Icon aria-hidden className="mr-1.5 inline size-4 align-text-bottom" />
      <VisibleText text={sentenceOf(outcome)} />
    </p>
  );
}

interface MemberRowProps {
  member: Member;
  picked: boolean;
  outcome: DecisionOutcome | undefined;
  /** Missing for someone who only reads. */
  onPick: ((ids: string[], on: boolean) => void) | undefined;
}

export const MemberRow = memo(function MemberRow({ member, picked, outcome, onPick }: MemberRowProps): ReactNode {
  const { item, number, fields, oddities, oddFields } = member;
  return (
    <li
      data-call={picked}
      className={`grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 px-3 last:rounded-b-lg sm:px-4 md:grid-cols-[8rem_minmax(0,1fr)_auto] ${picked ? "bg-accent-soft" : ""}`}
    >
      <label className="flex min-h-10 items-center gap-2.5 font-medium has-enabled:cursor-pointer">
        <input
          type="checkbox"
          hidden={!onPick}
          checked={picked}
          disabled={!onPick || outcome?.ok}
          onChange={() => onPick?.([item.id], !picked)}
          className="size-4.5 shrink-0 accent-accent"
        />
        Request {number}
      </label>
      <p className="text-xs leading-10 text-muted md:order-last">
        <Time at={item.createdAt} /> ·{" "}
        <a
          href={`/requests/${item.id}`}
          target="_blank"
          rel="noreferrer"
          aria-label={`Open request ${number} in a new tab`}
          className="link"
        >
          Open
        </a>
      </p>
      <div className="pb-2.5 max-md:col-span-2 md:pt-2.5">
        {outcome && <Outcome outcome={outcome} />}
        <p className="mb-1.5 flex flex-wrap gap-1.5 empty:hidden">
          {oddities.map((oddity) => (
            <Badge key={oddity} tone="warn">
              <VisibleText text={oddity} code />
            </Badge>
          ))}
          {!outcome && <ApprovalBadges approval={item.approval} mine={item.can.approve} />}
        </p>
        {onPick && !outcome && item.can.whyNotApprove && (
          <p className="mb-1.5 text-[0.8125rem] text-muted wrap-anywhere">{item.can.whyNotApprove}</p>
        )}
        {fields.length > 0 ? (
          <StillFields fields={fields} marked={oddFields} />
        ) : (
          <p className="text-muted">It has nothing but what all share.</p>
        )}
      </div>
    </li>
  );
});
