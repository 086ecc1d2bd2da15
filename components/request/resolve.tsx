"use client";

import { type ReactNode, useEffect, useState } from "react";
import { type Account, isOutdated, type Reply } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { TextField } from "@/components/ui/field";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { useShown } from "@/components/ui/use-shown";
import type { RequestView, Resolution } from "@/lib/model/types/request";
import { type Resolved, resolve } from "./actions";

const LABELS: Record<Resolution, string> = { ran: "It ran", did_not_run: "It did not run", retry: "Retry" };

export interface ResolveProps extends Pick<RequestView, "id" | "status" | "attempts"> {
  resolutions: Resolution[];
  /** For a page that reads the request itself. It is called after every answer, also a refusal. */
  reload?: () => void;
  onDone?: (resolved: Resolved) => void;
}

/** Someone else's retry takes the form off the page until it has failed too. The note and what was seen outlast that. */
let kept: { id: string; note: string; attempts?: number } | undefined;

/** Settles a request that failed or whose outcome is in doubt. */
export function Resolve({ id, resolutions, status, attempts, reload, onDone }: ResolveProps): ReactNode {
  const [earlier] = useState(kept?.id === id ? kept : undefined);
  const [note, setNote] = useState(earlier?.note ?? "");
  const [seen, catchUp] = useShown(attempts, earlier?.attempts);
  const { run, busy, problem } = useOperation();
  useEffect(() => {
    kept = { id, note: kept?.id === id ? kept.note : "", attempts: seen };
  }, [id, seen]);

  function type(text: string): void {
    setNote(text);
    kept = { ...kept, id, note: text };
  }

  async function send(account: Account, resolution: Resolution): Promise<Reply<Resolved>> {
    const reply = await resolve(account, { id, resolution, attempts: seen, note: note.trim() || undefined });
    if (reply.ok || isOutdated(reply.problem)) {
      kept = { id, note };
      catchUp();
    }
    if (reply.ok) type("");
    reload?.();
    return reply;
  }

  return (
    <div className="flex flex-col gap-2.5">
      {seen !== attempts && (
        <Notice tone="warn" role="status" title="It has been tried again since you opened it">
          <p className="mb-2">Read what came of attempt {attempts} before you answer.</p>
          <Button size="sm" onClick={catchUp}>
            I have read it
          </Button>
        </Notice>
      )}
      <div className="flex flex-wrap items-end gap-2">
        <TextField
          label="Note (optional)"
          value={note}
          onChange={(event) => type(event.target.value)}
          autoComplete="off"
          className="grow basis-56"
        />
        {resolutions.map((resolution) =>
          resolution === "did_not_run" && status === "unverified" ? (
            <Confirm
              key={resolution}
              verb="Mark as not run"
              subject="although the target accepted it"
              size="md"
              run={(account) => send(account, resolution)}
              onDone={onDone}
            >
              The agent is told that it failed, and may send it again. Do this only if you have seen at the target that
              the call had no effect.
            </Confirm>
          ) : (
            <Button
              key={resolution}
              busy={busy}
              onClick={() => run((account) => send(account, resolution), onDone, note)}
            >
              {LABELS[resolution]}
            </Button>
          ),
        )}
      </div>
      {resolutions.includes("retry") && status !== "failed" && (
        <p className="text-[0.8125rem] text-warn">
          Retrying a call whose outcome is unknown may run it twice. Check at the target first.
        </p>
      )}
      {!resolutions.includes("did_not_run") && (
        <p className="text-[0.8125rem] text-muted">
          Some recipients have it, so it cannot be marked as not run. Say in the note what was done about the others.
        </p>
      )}
      {problem && <ProblemNotice problem={problem} />}
    </div>
  );
}
