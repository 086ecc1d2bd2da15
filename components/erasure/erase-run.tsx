"use client";

import type { ReactNode } from "react";
import { Confirm } from "@/components/ui/confirm";
import { plural } from "@/components/ui/plural";
import { useOutcome } from "@/components/ui/use-outcome";
import type { RunErasure } from "@/lib/model/types/erasure";
import type { RunSummary } from "@/lib/model/types/run";
import { eraseRun } from "./actions";
import { LingeringBytes } from "./leftovers";

/** For admins. Its message goes when the run reports more. */
export function EraseRun({ view: { agent, run, usage, updatedAt } }: { view: RunSummary }): ReactNode {
  const [erasure, setErasure] = useOutcome<RunErasure & { updatedAt: string }>((done) => done.updatedAt === updatedAt);
  return (
    <div className="flex flex-wrap items-center gap-3">
      <Confirm
        verb="Erase"
        subject="what this run reported"
        shown={{ steps: usage.steps }}
        run={(account, shown) => eraseRun(account, { agent, run, confirm: true, shown })}
        onDone={(done) => setErasure({ ...done, updatedAt })}
      >
        Its input, steps, output, errors, findings and notes are deleted for good. Its requests keep their own contents.
        Backups and exports that exist keep their copies.
      </Confirm>
      {erasure && (
        <div role="status" className="text-muted">
          <p>
            What the run reported is erased.
            {erasure.requests > 0 && ` This did not touch its ${plural(erasure.requests, "request")}.`}
          </p>
          {erasure.lingers && <LingeringBytes />}
        </div>
      )}
    </div>
  );
}
