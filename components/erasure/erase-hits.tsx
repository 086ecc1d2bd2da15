"use client";

import { Eraser } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useId, useRef, useState } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { isOutdated } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { useOperation } from "@/components/ui/use-operation";
import type { AuditFilter } from "@/lib/model/types/audit";
import type { ErasurePreview, SearchErasure } from "@/lib/model/types/erasure";
import { eraseSearch, previewErasure } from "./actions";
import { hasLeftovers, LeftoverList, LingeringBytes, RequestList } from "./leftovers";

function Consequences({ preview, filter }: { preview: ErasurePreview; filter: AuditFilter }): ReactNode {
  const { summary, cancels } = preview;
  return (
    <>
      <p>
        {summary ? (
          <>
            The contents of <strong>{summary}</strong> will be deleted for good.
          </>
        ) : (
          "Nothing can be erased now."
        )}{" "}
        The search is for “<VisibleText text={filter.q ?? ""} />”
        {Object.keys(filter).length > 1 ? ", within your filters." : ", and covers every page of hits."}
      </p>
      <RequestList requests={cancels}>
        {plural(cancels.length, "of them still waits", "of them still wait")} and will be cancelled:
      </RequestList>
      {hasLeftovers(preview) && (
        <Notice tone="warn" title="This will be left">
          <div className="mt-1 flex flex-col gap-2">
            <LeftoverList {...preview} />
          </div>
        </Notice>
      )}
      {summary && (
        <p className="text-muted">
          Each request and run is erased whole, and any grant made from one of these requests ends. Who asked, who
          decided and how it ended stay in the audit log. The words that you searched for are not stored. Backups and
          exports that exist keep their copies.
        </p>
      )}
    </>
  );
}

function Outcome(erasure: SearchErasure): ReactNode {
  const { summary, cancelled, newHits, lingers } = erasure;
  const isComplete = !hasLeftovers(erasure) && newHits === 0 && !lingers;
  const title = summary ? `Erased the contents of ${summary}` : "Nothing was erased";
  return (
    <Notice tone={isComplete ? "ok" : "warn"} role="status" title={isComplete ? title : `${title}, but not everything`}>
      <div className="flex flex-col gap-2">
        {cancelled > 0 && <p>Cancelled {plural(cancelled, "waiting request")}.</p>}
        <LeftoverList {...erasure} />
        {newHits > 0 && <p>{plural(newHits, "more hit")} came meanwhile. Erase again to include everything.</p>}
        {lingers && <LingeringBytes />}
      </div>
    </Notice>
  );
}

/** For admins: erases all that a search finds. Keep it mounted once the hits are gone, when it says what is left. */
export function EraseHits({ filter, hasHits }: { filter: AuditFilter; hasHits: boolean }): ReactNode {
  const id = useId();
  const router = useRouter();
  const dialog = useRef<HTMLDialogElement>(null);
  const [previewing, erasing] = [useOperation(), useOperation()];
  const [preview, setPreview] = useState<ErasurePreview | null>(null);
  const [erasure, setErasure] = useState<SearchErasure | null>(null);

  function ask(): void {
    dialog.current?.close();
    setErasure(null);
    previewing.run(
      () => previewErasure(filter),
      (shown) => {
        // The list behind the question must not be older than what the question counts.
        router.refresh();
        setPreview(shown);
        dialog.current?.showModal();
      },
    );
  }

  function confirm({ digest }: ErasurePreview): void {
    erasing.run(
      (account) => eraseSearch(account, filter, digest),
      (done) => {
        dialog.current?.close();
        setErasure(done);
      },
    );
  }

  return (
    <>
      {erasure && <Outcome {...erasure} />}
      {previewing.problem && <ProblemNotice problem={previewing.problem} />}
      {hasHits && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Button size="sm" busy={previewing.busy} onClick={ask}>
            <Eraser aria-hidden />
            Erase all hits…
          </Button>
          <p className="text-xs text-muted">
            {previewing.busy ? "Counting the hits…" : "You will first see what goes."}
          </p>
        </div>
      )}
      <Dialog ref={dialog} question="Erase all hits?" aria-describedby={id} onClose={erasing.dismiss} wide>
        <div id={id} className="mt-2 flex flex-col gap-3">
          {preview && <Consequences preview={preview} filter={filter} />}
        </div>
        {erasing.problem && <ProblemNotice problem={erasing.problem} className="mt-4" />}
        <div className="mt-5 flex justify-end gap-2">
          <Button onClick={() => dialog.current?.close()}>
            {erasing.busy || !preview?.summary ? "Close" : "Cancel"}
          </Button>
          {isOutdated(erasing.problem) ? (
            <Button key="again" variant="primary" busy={previewing.busy} onClick={ask}>
              Count again
            </Button>
          ) : (
            <Button
              key="erase"
              variant="danger"
              busy={erasing.busy}
              disabled={!preview?.summary}
              onClick={() => preview && confirm(preview)}
            >
              {erasing.busy ? "Erasing…" : "Erase"}
            </Button>
          )}
        </div>
      </Dialog>
    </>
  );
}
