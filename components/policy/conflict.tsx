import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { PolicyView } from "@/lib/model/types/policy";
import { Difference } from "./difference";
import { Saved } from "./history";
import { merged } from "./lines";
import type { KeptDraft } from "./use-draft";

interface ConflictProps {
  draft: KeptDraft;
  current: PolicyView;
  /** For when it takes the place of a review. It must not take the focus from someone who is typing. */
  autoFocus: boolean;
  /** Gets the text that goes on from the version in force. */
  onSettled: (text: string) => void;
}

export function Conflict({ draft, current, autoFocus, onSettled }: ConflictProps): ReactNode {
  const both = useMemo(() => merged(draft.text, draft.baseText, current.text), [draft, current.text]);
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
        {draft.base}
        {both === false ? "; it touches lines that you changed too, so copy in what should stay." : "."}
      </Notice>
      <Difference before={draft.baseText} after={current.text} />
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={() => onSettled(draft.text)}>Go on with my draft as it is</Button>
        {both !== false && (
          <Button variant="primary" onClick={() => onSettled(both)}>
            Merge into my draft
          </Button>
        )}
      </div>
    </section>
  );
}
