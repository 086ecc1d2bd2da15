"use client";

import { type ReactNode, type RefObject, useLayoutEffect } from "react";
import { EditLine } from "@/components/edit/edit-line";
import type { EditProps } from "@/components/edit/editable-call";
import { previewOf } from "@/components/edit/use-edits";
import { Button } from "@/components/ui/button";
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
  const { controls } = decider;
  const editing = decider.edits[live.id];
  const preview = previewOf(editing, request);
  const shown = `${live.id} ${request?.digest} ${editing ? (preview?.preview ?? "editing") : ""}`;
  const refused = decider.refused?.id === live.id && request?.status === "pending_approval" ? decider.refused : null;
  const alert = editing?.fault ?? refused?.detail ?? fault;
  const whyNot = !editing && review?.can.whyNotApprove;
  // An edit needs the room, and word of the request before would be taken for word of it.
  const line = editing && request?.status === "pending_approval" ? null : message?.(review);
  const bar = hasBar(review);

  useLayoutEffect(() => {
    if (shown) scroller.current?.scrollTo(0, 0);
  }, [shown, scroller]);

  function reviewEdit(): void {
    decider.forget();
    if (request && editing) controls.check(live, request.digest, editing.draft);
  }

  return (
    <>
      <Scroller ref={scroller} label="Request">
        {review ? children(review, { editing, controls }) : <p className="p-6 text-muted">Loading the request…</p>}
      </Scroller>
      <div className="bg-surface has-[p]:border-t">
        <div className="mx-auto max-w-7xl px-4 wrap-anywhere sm:px-6">
          {alert && (
            <p role="alert" className="my-2.5 font-medium text-danger">
              {alert}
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
                unasked={unasked || preview !== undefined || refused?.code === "stale_digest"}
                busy={decider.busy || editing?.checking === true}
                mayApprove={
                  editing ? preview !== undefined && preview.outcome !== "blocked" : review?.can.approve === true
                }
                onReviewEdit={editing && !preview ? reviewEdit : undefined}
                note={decider.notes[live.id] ?? ""}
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
