"use client";

import { type ReactNode, type RefObject, useEffectEvent, useLayoutEffect } from "react";
import { isDraftOf } from "@/components/edit/draft";
import { EditLine } from "@/components/edit/edit-line";
import type { EditProps } from "@/components/edit/editable-call";
import { previewOf } from "@/components/edit/use-edits";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import type { Review } from "@/lib/model/types/request";
import { DecisionBar } from "./decision-bar";
import type { LiveReview } from "./live-review";
import { Scroller } from "./scroller";
import { UnseenNotice } from "./unseen-notice";
import type { Decider } from "./use-decision";
import { useReview } from "./use-review";

interface PaneProps {
  live: LiveReview;
  decider: Decider;
  scroller: RefObject<HTMLElement | null>;
  /** Whether the request came on screen by itself. */
  unasked: boolean;
  hasBar: (review: Review | null) => boolean;
  /** A line above the buttons. */
  message?: (review: Review | null) => ReactNode;
  children: (review: Review, edit: EditProps) => ReactNode;
}

/** One request, live, above a bar that stays in place and grows only upward, so that its buttons never move. */
export function Pane({ live, decider, scroller, unasked, hasBar, message, children }: PaneProps): ReactNode {
  const { review, fault, outdated } = useReview(live);
  const request = review?.request;
  const waits = request?.status === "pending_approval";
  const { controls } = decider;
  const editing = decider.edits[live.id];
  const preview = previewOf(editing, request);
  const shown = `${live.id} ${request?.digest} ${editing && waits ? (preview?.preview ?? "editing") : ""}`;
  const refused = decider.refused?.id === live.id ? decider.refused : null;
  const problem = (waits && editing?.fault) || refused?.problem;
  const note = decider.notes[live.id] ?? "";
  const whyNot = !editing && review?.can.whyNotApprove;
  // An edit needs the room, and word of the request before would be taken for word of it.
  const line = editing && waits ? null : message?.(review);
  const bar = hasBar(review);

  useLayoutEffect(() => {
    if (shown) scroller.current?.scrollTo(0, 0);
  }, [shown, scroller]);

  // A refusal goes when the person moves on, and when the request that it asked them to decide again has ended.
  const forget = useEffectEvent(decider.forget);
  const isOvertaken = refused?.waited === true && !waits;
  useLayoutEffect(() => (live ? () => forget() : undefined), [live]);
  useLayoutEffect(() => void (isOvertaken && forget()), [isOvertaken]);

  // A decision whose answer was lost may have been recorded, with its note and its edit.
  const isNoteUnsent = note.trim() !== "" && !request?.decisions.some((given) => given.note === note.trim());
  const isEditSpent = request && editing && !waits && isDraftOf(editing.draft, request.payload);
  useLayoutEffect(() => void (isEditSpent && controls.close(live.id)), [isEditSpent, controls, live]);

  function reviewEdit(): void {
    decider.forget();
    if (request && editing) controls.check(live, request, editing);
  }

  return (
    <>
      <Scroller ref={scroller} label="Request">
        {review ? children(review, { editing, controls }) : <p className="p-6 text-muted">Loading the request…</p>}
      </Scroller>
      <div className="bg-surface has-[p,[role=alert]]:border-t">
        <div className="mx-auto max-w-7xl px-4 wrap-anywhere sm:px-6">
          {problem && <ProblemNotice problem={problem} className="my-2.5" />}
          {fault && !problem && <ProblemNotice problem={{ detail: fault }} className="my-2.5" />}
          {!bar && isNoteUnsent && (
            <p className="my-2.5 max-h-32 overflow-y-auto whitespace-pre-wrap">
              <span className="font-medium">Your note was not sent:</span> {note}
            </p>
          )}
          <div role="status" className="not-empty:my-2.5">
            {line}
            {outdated && (
              <p className="flex flex-wrap items-center gap-x-3 gap-y-1 font-medium text-warn">
                This request has changed since it was shown.
                <Button size="sm" onClick={() => live.reload()}>
                  Show the new version
                </Button>
              </p>
            )}
          </div>
          {whyNot && <p className="my-2.5 font-medium">{whyNot}</p>}
          {editing && (
            <EditLine
              preview={preview}
              tooLate={request !== undefined && !waits}
              onResume={() => controls.resume(live.id)}
              onDiscard={() => {
                decider.forget();
                controls.close(live.id);
              }}
            />
          )}
          {bar && review?.can.decide && <UnseenNotice scroller={scroller} subject="The call" />}
          {bar && (
            <div className="my-3">
              <DecisionBar
                subject={review?.can.decide ? shown : null}
                unasked={unasked || preview !== undefined || refused?.problem.status === 409}
                busy={decider.busy || editing?.checking === true}
                mayApprove={
                  editing ? preview !== undefined && preview.outcome !== "blocked" : review?.can.approve === true
                }
                onReviewEdit={editing && waits && !preview ? reviewEdit : undefined}
                note={note}
                onNote={(note) => decider.setNote(live.id, note)}
                onLeaveNote={() => scroller.current?.focus()}
                onDecide={(decision) => request && decider.send(live, request, decision)}
              />
            </div>
          )}
        </div>
      </div>
    </>
  );
}
