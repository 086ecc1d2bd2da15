"use client";

import { type MouseEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Key, useShortcuts, useShortcutsOn } from "./shortcuts";

export type Decision = "approve" | "reject";

/** The gap within which a second key press or tap is a slip. Nobody reads a request faster. */
const UNREAD_MS = 350;

const BUTTONS = [
  { decision: "approve", label: "Approve", key: "a", variant: "ok" },
  { decision: "reject", label: "Reject", key: "r", variant: "danger" },
] as const;

interface DecisionBarProps {
  /** Changes with the call on screen; null while there is nothing to decide. */
  subject: string | null;
  /** Whether the call came on screen by itself, as the next one does after a decision. */
  unasked: boolean;
  busy: boolean;
  /** False leaves only Reject. */
  mayApprove: boolean;
  /** While an edit is typed, this takes the place of Approve, and no key decides. */
  onReviewEdit?: () => void;
  note: string;
  onNote: (note: string) => void;
  onLeaveNote: () => void;
  onDecide: (decision: Decision) => void;
}

/** The note and the two buttons. No repeat of a click, tap or key decides a request that has only just appeared. */
export function DecisionBar(props: DecisionBarProps): ReactNode {
  const { subject, unasked, busy, mayApprove, onReviewEdit, note, onNote, onLeaveNote, onDecide } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const unreadUntil = useRef(0);
  const [slipOn, setSlipOn] = useState<string | null>(null);
  const keysOn = useShortcutsOn();
  const idle = subject !== null && !busy;

  useLayoutEffect(() => {
    unreadUntil.current = subject && unasked ? performance.now() + UNREAD_MS : 0;
  }, [subject, unasked]);

  function press(decision: Decision, at: number): void {
    // On a phone the bar is not displayed while the list is.
    if (!idle || !field.current?.offsetParent || (decision === "approve" && !mayApprove)) return;
    const slip = at < unreadUntil.current;
    setSlipOn(slip ? subject : null);
    if (slip) unreadUntil.current = at + UNREAD_MS;
    else onDecide(decision);
  }

  function click(decision: Decision, { detail, timeStamp, nativeEvent }: MouseEvent): void {
    // A mouse counts its own repeats, so its single click needs no pause.
    const byMouse = detail > 0 && (nativeEvent as PointerEvent).pointerType === "mouse";
    press(decision, byMouse ? Number.POSITIVE_INFINITY : timeStamp);
  }

  useShortcuts({
    a: (event) => event.repeat || onReviewEdit || press("approve", event.timeStamp),
    r: (event) => event.repeat || onReviewEdit || press("reject", event.timeStamp),
    n: () => field.current?.focus(),
  });

  return (
    <div className="relative flex flex-wrap items-end gap-2">
      <p role="status" className="pointer-events-none absolute right-0 bottom-full mb-1.5">
        {subject !== null && slipOn === subject && (
          <span className="card block px-2 py-1 text-xs shadow-sm">
            A quick repeat was ignored. This one still waits.
          </span>
        )}
      </p>
      <div className="relative flex min-w-0 grow-999 basis-64">
        <textarea
          ref={field}
          aria-label="Note to the agent (optional)"
          aria-keyshortcuts={keysOn ? "n" : undefined}
          placeholder="Note to the agent (optional)"
          rows={1}
          value={note}
          onChange={(event) => onNote(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && !event.nativeEvent.isComposing && onLeaveNote()}
          className="peer max-h-32 min-h-11 w-full resize-none rounded-md border border-edge bg-surface py-2.5 pl-3 text-base leading-5.5 -outline-offset-1 field-sizing-content placeholder:text-muted sm:text-sm md:pr-12"
        />
        <Key name="n" className="absolute top-3.25 right-3 text-muted peer-focus:hidden" />
        <Key name="esc" className="absolute top-3.25 right-3 text-muted peer-not-focus:hidden" />
      </div>
      <div className="grid grow basis-68 grid-cols-2 gap-2">
        {onReviewEdit && (
          <Button variant="primary" size="lg" busy={!idle} onClick={onReviewEdit}>
            Review edit
          </Button>
        )}
        {BUTTONS.slice(onReviewEdit ? 1 : 0).map(({ decision, label, key, variant }) => (
          <Button
            key={decision}
            variant={variant}
            size="lg"
            busy={!idle || (decision === "approve" && !mayApprove)}
            aria-keyshortcuts={keysOn && !onReviewEdit ? key : undefined}
            onClick={(event) => click(decision, event)}
            onClickCapture={({ detail }) => idle && detail > 1 && setSlipOn(subject)}
            // A click that fell through a busy button would take the focus from it.
            className="pointer-events-auto! touch-manipulation gap-2! select-none"
          >
            {label}
            {!onReviewEdit && <Key name={key} />}
          </Button>
        ))}
      </div>
    </div>
  );
}
