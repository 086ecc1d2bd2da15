import type { ReactNode, RefObject } from "react";
import { DecisionBar } from "@/components/request/decision-bar";
import { UnseenNotice } from "@/components/request/unseen-notice";
import { DECIDED } from "@/components/request/words";
import { ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { Member } from "./oddities";
import type { Picks } from "./use-picks";

const MAX_NAMED = 10;

function Picked({ chosen }: { chosen: Member[] }): ReactNode {
  const odd = chosen.filter(({ oddities }) => oddities.length > 0).length;
  const others = chosen.filter(({ item }) => !item.can.approve).length;
  return (
    <>
      {plural(chosen.length, "request")} picked.
      {odd > 0 && <span className="text-warn"> {plural(odd, "stands", "stand")} out.</span>}
      {others > 0 && <span className="text-warn"> You cannot approve {others} of them.</span>}
    </>
  );
}

function Tally({ members, last }: { members: Member[]; last: Picks["last"] }): ReactNode {
  if (!last) return <span className="font-normal text-muted">Pick the requests to decide together.</span>;
  const refused = new Set(last.items.filter(({ ok }) => !ok).map(({ id }) => id));
  const numbers = members.filter(({ item }) => refused.has(item.id)).map(({ number }) => number);
  // This page is never updated, so it says only what stays true.
  const unfinished = last.items.filter((item) => item.ok && item.status === "pending_approval").length;
  return (
    <>
      {DECIDED[last.decision]} {plural(last.items.length - refused.size, "request")}.
      {unfinished > 0 && ` ${unfinished} needed more approvals than yours.`}
      {refused.size > 0 && (
        <span className="text-warn">
          {" "}
          {refused.size} skipped: {refused.size > MAX_NAMED ? "each says why" : `see request ${numbers.join(", ")}`}.
        </span>
      )}
    </>
  );
}

interface FloodBarProps {
  members: Member[];
  picks: Picks;
  scroller: RefObject<HTMLElement | null>;
}

export function FloodBar({ members, picks, scroller }: FloodBarProps): ReactNode {
  const chosen = members.filter(({ item }) => picks.picked.has(item.id));
  return (
    <div className="border-t bg-surface">
      <div className="mx-auto max-w-5xl px-4 pb-3 wrap-anywhere sm:px-6">
        {picks.problem && <ProblemNotice problem={picks.problem} className="my-2.5" />}
        <p role="status" className="my-2.5 font-medium">
          {chosen.length > 0 ? <Picked chosen={chosen} /> : <Tally members={members} last={picks.last} />}
        </p>
        {chosen.length > 0 && <UnseenNotice scroller={scroller} subject="What you picked" />}
        <DecisionBar
          subject={chosen.length > 0 ? "picked" : null}
          unasked={false}
          busy={picks.busy}
          mayApprove={chosen.some(({ item }) => item.can.approve)}
          note={picks.note}
          onNote={picks.setNote}
          onLeaveNote={() => scroller.current?.focus()}
          onDecide={picks.send}
        />
      </div>
    </div>
  );
}
