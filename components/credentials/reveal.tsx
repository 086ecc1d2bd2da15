"use client";

import { Eye, EyeOff } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { useAccount } from "@/components/session/account";
import { Button } from "@/components/ui/button";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { type Send, useOperation } from "@/components/ui/use-operation";
import type { Revealed } from "@/lib/model/types/credential";
import { MASK } from "./masks";

function Values({ credentials, more }: Revealed): ReactNode {
  if (credentials.length === 0) return <p className="mt-2">Nothing is left to reveal.</p>;
  return (
    <>
      <dl aria-label="Revealed credentials" className="mt-2 flex flex-col gap-2">
        {credentials.map(({ mask, value }) => (
          <div key={value}>
            <dt>
              <VisibleText text={mask} />
            </dt>
            <dd className="font-mono text-code">
              <VisibleText text={value} code />
            </dd>
          </div>
        ))}
      </dl>
      {more && <p className="mt-2">There are more. An admin’s exact export of the audit log has them all.</p>}
    </>
  );
}

/** Says that `view` has masked credentials, if it has any, and lets a reviewer or an admin reveal them. */
export function MaskedNotice({ view, reveal }: { view: object; reveal: Send<Revealed> }): ReactNode {
  const isMasked = useMemo(() => MASK.test(JSON.stringify(view)), [view]);
  const mayReveal = useAccount().account.role !== "auditor";
  const { run, busy, problem } = useOperation();
  const [revealed, setRevealed] = useState<Revealed | null>(null);
  if (!isMasked) return null;
  const Icon = revealed ? EyeOff : Eye;
  return (
    <Notice>
      <div className="flex flex-wrap items-start justify-between gap-x-3 gap-y-2">
        <p className="min-w-56 flex-1">
          <span className="font-semibold">Credentials are masked.</span> Agents and targets get the real values.{" "}
          {mayReveal ? "Revealing them is recorded in the audit log." : "A reviewer or an admin can reveal them."}
        </p>
        {mayReveal && (
          <Button size="sm" busy={busy} onClick={() => (revealed ? setRevealed(null) : run(reveal, setRevealed))}>
            <Icon aria-hidden />
            {revealed ? "Hide" : "Reveal"}
          </Button>
        )}
      </div>
      {problem && <ProblemNotice problem={problem} className="mt-2" />}
      <div aria-live="polite">{mayReveal && revealed && <Values {...revealed} />}</div>
    </Notice>
  );
}
