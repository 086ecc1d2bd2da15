import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { PolicyView } from "@/lib/model/types/policy";
import { Difference } from "./difference";
import type { KeptDraft } from "./draft-storage";
import { Saved } from "./history";
import { useAnswer } from "./use-answer";

const PAUSE_MS = 250;

interface ConflictProps {
  draft: KeptDraft;
  current: PolicyView;
  /** For when it takes the place of a review. It must not take the focus from someone who is typing. */
  autoFocus: boolean;
  /** Gets the text that goes on from the version in force. */
  onSettled: (text: string) => void;
}

export function Conflict({ draft, current, autoFocus, onSettled }: ConflictProps): ReactNode {
  const { text, baseText } = draft;
  const texts = useMemo(() => ({ text, baseText, currentText: current.text }), [text, baseText, current.text]);
  const { answer, fresh } = useAnswer("mergeDraft", texts, PAUSE_MS);
  const merge = answer && (answer.ok ? answer.value : { conflict: answer.problem.detail });
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!autoFocus) return;
    box.current?.focus({ preventScroll: true });
    box.current?.scrollIntoView();
  }, [autoFocus]);
  return (
    <section
      ref={box}
      tabIndex={-1}
      aria-label="Saved meanwhile"
      className="flex min-w-0 scroll-mt-16 flex-col gap-3 outline-none"
    >
      <Notice tone="warn" role="alert" title={`Version ${current.version} was saved while you were editing`}>
        <Saved {...current} />. Your draft is kept, and nothing of it was saved. This is what changed since version{" "}
        {draft.base}.
        {merge && "conflict" in merge && (
          <p className="mt-1">It cannot be merged, so copy in what should stay. {merge.conflict}</p>
        )}
      </Notice>
      <Difference before={draft.baseText} after={current.text} />
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={() => onSettled(draft.text)}>Go on with my draft as it is</Button>
        {!(merge && "conflict" in merge) && (
          <Button variant="primary" busy={!fresh} onClick={() => merge && onSettled(merge.text)}>
            Merge into my draft
          </Button>
        )}
      </div>
    </section>
  );
}
