"use client";

import { type ReactNode, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import type { Resolution, Status } from "@/lib/model/types/request";
import { resolve } from "./actions";
import { reach } from "./reach";

const LABELS: Record<Resolution, string> = { ran: "It ran", did_not_run: "It did not run", retry: "Retry" };

interface ResolveProps {
  id: string;
  resolutions: Resolution[];
  /** With `failed` the call is known not to have run, so a retry needs no warning. */
  status?: Status;
  onDone?: () => void;
}

/** Settles a request that failed or whose outcome is in doubt. */
export function Resolve({ id, resolutions, status, onDone }: ResolveProps): ReactNode {
  const [note, setNote] = useState("");
  const [problem, setProblem] = useState<{ detail: string } | null>(null);
  const [busy, startTransition] = useTransition();
  if (resolutions.length === 0) return null;

  function settle(resolution: Resolution): void {
    startTransition(async () => {
      const answer = await reach(resolve({ id, resolution, note: note.trim() || undefined }));
      setProblem(answer.ok ? null : answer.problem);
      if (answer.ok) onDone?.();
    });
  }

  return (
    <div className="flex flex-col gap-2.5">
      <div className="flex flex-wrap items-end gap-2">
        <TextField
          label="Note (optional)"
          value={note}
          onChange={(event) => setNote(event.target.value)}
          autoComplete="off"
          className="grow basis-56"
        />
        {resolutions.map((resolution) => (
          <Button key={resolution} busy={busy} onClick={(event) => event.detail > 1 || settle(resolution)}>
            {LABELS[resolution]}
          </Button>
        ))}
      </div>
      {resolutions.includes("retry") && status !== "failed" && (
        <p className="text-[0.8125rem] text-warn">
          Retrying a call whose outcome is unknown may run it twice. Check at the target first.
        </p>
      )}
      {problem && <ProblemNotice problem={problem} />}
    </div>
  );
}
