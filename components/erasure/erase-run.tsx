"use client";

import { type ReactNode, useState } from "react";
import type { RunName } from "@/components/runs/address";
import { Confirm } from "@/components/ui/confirm";
import { plural } from "@/components/ui/plural";
import type { RunErasure } from "@/lib/model/types/erasure";
import { eraseRun } from "./actions";
import { LingeringBytes } from "./leftovers";

/** For admins. Give it a key that changes when the run reports more, which outdates its message. */
export function EraseRun({ agent, run }: RunName): ReactNode {
  const [erasure, setErasure] = useState<RunErasure | null>(null);
  return (
    <div className="flex flex-wrap items-center gap-3">
      <Confirm
        verb="Erase"
        subject="what this run reported"
        run={(account) => eraseRun(account, { agent, run })}
        onDone={setErasure}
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
