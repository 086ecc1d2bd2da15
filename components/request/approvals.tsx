import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import type { Approval, RequestView } from "@/lib/model/types/request";
import { Decisions } from "./decisions";

type Rule = Approval["rules"][number];

const all = new Intl.ListFormat("en");
const any = new Intl.ListFormat("en", { type: "disjunction" });

const isEscalated = ({ rules }: Approval): boolean => rules.some(({ escalation }) => escalation?.done);

/** One approval counts toward every rule that admits the person, so the rule that lacks most gives the least. */
export const missingOf = ({ rules }: Approval): number => Math.max(0, ...rules.map(({ missing }) => missing));

/** A grant never stands in for several or named people. */
export function anyoneSuffices(approval: Approval | null): boolean {
  return approval?.rules.every(({ approvals, from }) => approvals === 1 && from === null) ?? true;
}

function whoIsNeeded({ missing, from }: Rule): string {
  if (missing === 0) return "has its approvals.";
  const count = plural(missing, "approval");
  if (from === null) return `still needs ${count}, from any reviewer or admin.`;
  if (from.length === 0) return `still needs ${count}, and names nobody who can give one.`;
  return `still needs ${count}, from ${(from.length > missing ? any : all).format(from)}.`;
}

function Escalation({ escalation, missing }: Rule): ReactNode {
  if (escalation?.done) return ` It waited too long and was escalated to ${all.format(escalation.to)}.`;
  if (!escalation?.at || missing === 0) return null;
  return (
    <>
      {" "}
      It escalates to {all.format(escalation.to)} <Time at={escalation.at} />.
    </>
  );
}

/** For each rule, who is still needed. */
export function Needed({ approval }: { approval: Approval }): ReactNode {
  return approval.rules.map((rule) => (
    <p key={rule.rule} className="mt-1">
      The rule <code className="font-semibold">{rule.rule}</code> {whoIsNeeded(rule)}
      <Escalation {...rule} />
    </p>
  ));
}

/** Who has approved a request that waits, and who must. */
export function Approvals({ request: { status, approval, decisions, attempts } }: { request: RequestView }): ReactNode {
  if (status !== "pending_approval" || !approval) return null;
  // A retry counts as that person's approval.
  const yeses = decisions.filter(({ decision }) => decision === "approve" || decision === "retry");
  const counted = approval.by.flatMap((person) => yeses.findLast(({ by }) => by === person) ?? []);
  const lapsed = yeses.filter((given) => given.decision === "approve" && !counted.includes(given));
  const title =
    approval.by.length === 0 ? "Nobody has approved it yet" : `${plural(approval.by.length, "approval")} so far`;
  return (
    <section aria-label="Who decides">
      <Notice
        tone={isEscalated(approval) ? "warn" : "neutral"}
        title={isEscalated(approval) ? `Escalated. ${title}` : title}
      >
        <Decisions decisions={counted} />
        <Needed approval={approval} />
        {lapsed.length > 0 && (
          <div className="mt-2 text-muted">
            Given for an earlier {attempts > 0 ? "attempt" : "version"}, and no longer counted:
            <Decisions decisions={lapsed} />
          </div>
        )}
      </Notice>
    </section>
  );
}

/** The same in a few words, for a row of a list. */
export function ApprovalBadges({ approval, mine }: { approval: Approval | null; mine: boolean }): ReactNode {
  if (!approval) return null;
  const given = approval.by.length;
  const needed = given + missingOf(approval);
  return (
    <>
      {needed > 1 && <Badge tone="accent">{`${given} of ${needed} approvals`}</Badge>}
      {isEscalated(approval) && <Badge tone="warn">Escalated</Badge>}
      {!mine && <Badge>For others</Badge>}
    </>
  );
}
