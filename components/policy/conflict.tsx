import { applyPatch, structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { PolicyView } from "@/lib/model/types/policy";
import { Difference } from "./difference";
import { Saved } from "./history";
import type { KeptDraft } from "./use-draft";

/** The draft with the others' changes, or false if they touch the same lines. */
function merged({ text, baseText }: KeptDraft, theirs: string): string | false {
  if (text === theirs) return text;
  const patch = structuredPatch("", "", baseText, theirs, "", "", { context: 1, maxEditLength: 1000 });
  return patch !== undefined && applyPatch(text, patch);
}

interface ConflictProps {
  draft: KeptDraft;
  current: PolicyView;
  /** Gets the text that goes on from the version in force. */
  onSettled: (text: string) => void;
}

export function Conflict({ draft, current, onSettled }: ConflictProps): ReactNode {
  const both = useMemo(() => merged(draft, current.text), [draft, current.text]);
  return (
    <section aria-label="Saved meanwhile" className="flex min-w-0 flex-col gap-3">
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
