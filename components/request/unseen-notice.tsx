"use client";

import { EyeOff } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";

/** A call's card ends in padding, which need not be seen. */
const END_PADDING_PX = 16;

const TO_DECIDE = "[data-call=true]";
const SHORTENED = `${TO_DECIDE} [data-unseen]`;

const SENTENCES = {
  below: "goes on below. You have not seen its end.",
  shortened: "is shortened. You have not seen all of it.",
};

type Unseen = keyof typeof SENTENCES | null;

/** Reports what is unseen of the calls in `scroller` whenever that may have changed. Returns the way to stop. */
function watchUnseen(scroller: HTMLElement, report: (unseen: Unseen) => void): () => void {
  /** Each call's height when its end was last on screen. One that has grown since has a new end. */
  const seenHeights = new WeakMap<Element, number>();
  const resized = new ResizeObserver(measure);
  const mutated = new MutationObserver((mutations) => {
    for (const { attributeName, target } of mutations) {
      // Another part has another end, whatever its height.
      const turned = attributeName === "data-part" && (target as Element).closest("[data-call]");
      if (turned) seenHeights.delete(turned);
    }
    measure();
  });

  function hasUnseenEnd(call: Element): boolean {
    const { bottom, height } = call.getBoundingClientRect();
    if (bottom - END_PADDING_PX <= scroller.getBoundingClientRect().bottom) seenHeights.set(call, height);
    return height > (seenHeights.get(call) ?? 0);
  }

  function measure(): void {
    const unfinished = [...scroller.querySelectorAll("[data-call]")].filter(hasUnseenEnd);
    const below = unfinished.some((call) => call.matches(TO_DECIDE));
    report(below ? "below" : scroller.querySelector(SHORTENED) && "shortened");
  }

  resized.observe(scroller);
  mutated.observe(scroller, {
    subtree: true,
    childList: true,
    attributeFilter: ["data-call", "data-unseen", "data-part"],
  });
  scroller.addEventListener("scroll", measure);
  return () => {
    resized.disconnect();
    mutated.disconnect();
    scroller.removeEventListener("scroll", measure);
  };
}

interface UnseenNoticeProps {
  scroller: RefObject<HTMLElement | null>;
  /** Begins the sentence. */
  subject: string;
}

/**
 * Stands beside the decision buttons, and says when part of a call has not been on screen. A call is an element with
 * `data-call`, which is "false" if the buttons do not decide it. A place where it is shortened has `data-unseen`.
 */
export function UnseenNotice({ scroller, subject }: UnseenNoticeProps): ReactNode {
  const [unseen, setUnseen] = useState<Unseen>(null);
  useEffect(() => (scroller.current ? watchUnseen(scroller.current, setUnseen) : undefined), [scroller]);
  if (!unseen) return null;

  function show(): void {
    const area = scroller.current;
    if (unseen === "below") area?.scrollBy({ top: area.clientHeight * 0.8 });
    else area?.querySelector<HTMLElement>(`${SHORTENED} button:not([aria-disabled])`)?.focus();
  }

  return (
    <p className="my-2 flex items-center gap-2 text-[0.8125rem] font-medium text-warn">
      <EyeOff aria-hidden className="size-4 shrink-0" />
      <span className="max-sm:grow">
        {subject} {SENTENCES[unseen]}
      </span>
      <Button size="sm" onClick={show} className="shrink-0">
        {unseen === "below" ? "Scroll down" : "Show where"}
      </Button>
    </p>
  );
}
