"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { runHref } from "@/components/runs/address";
import { Confirm } from "@/components/ui/confirm";
import { CheckField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { Erasure } from "@/lib/model/types/erasure";
import { eraseRequest } from "./actions";
import { LingeringBytes } from "./leftovers";

function Leftovers({ equal, runKept, lingers }: Erasure): ReactNode {
  if (!lingers && !runKept && equal.length === 0)
    return (
      <p role="status" className="text-muted">
        This request’s contents are erased.
      </p>
    );
  return (
    <Notice
      tone="warn"
      role="status"
      title={lingers || equal.length > 0 ? "Erased, but copies remain" : "Erased, but copies may remain"}
      className="basis-full"
    >
      {lingers && <LingeringBytes />}
      {runKept && (
        <p>
          <Link href={runHref(runKept)} prefetch={false} className="link">
            Its run
          </Link>{" "}
          keeps what it reported, which can quote the request. You can erase that on the run’s page.
        </p>
      )}
      {equal.length > 0 && (
        <>
          <p>These equal requests keep their own copies:</p>
          <ul>
            {equal.map((id) => (
              <li key={id}>
                <Link href={`/requests/${id}`} prefetch={false} className="link inline-block py-1 font-mono text-code">
                  {id}
                </Link>
              </li>
            ))}
          </ul>
        </>
      )}
    </Notice>
  );
}

interface EraseButtonProps {
  id: string;
  attempts: number;
  /** For a page that reads the request itself. It is called after every answer, also a refusal. */
  reload?: () => void;
}

/** For admins. Keep it mounted after the erasure, when it says what is left. */
export function EraseButton({ id, attempts, reload }: EraseButtonProps): ReactNode {
  const [withRun, setWithRun] = useState(false);
  const [erasure, setErasure] = useState<Erasure | null>(null);
  return (
    <div className="flex flex-wrap items-center gap-3">
      <Confirm
        verb="Erase"
        subject="this request’s contents"
        shown={{ attempts }}
        run={(account, shown) => eraseRequest(account, { id, confirm: true, run: withRun, shown }).finally(reload)}
        onDone={setErasure}
      >
        <p className="mb-3">
          Its payload, call, result, reason and notes are deleted for good, and any grant made from it ends. Who asked,
          who decided and how it ended stay in the audit log. Backups and exports that exist keep their copies.
        </p>
        <CheckField
          label="Also erase what its run reported"
          hint="The run’s input, steps and output can quote the request. Its other requests stay."
          checked={withRun}
          onChange={(event) => setWithRun(event.target.checked)}
        />
      </Confirm>
      {erasure && <Leftovers {...erasure} />}
    </div>
  );
}
