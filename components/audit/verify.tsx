"use client";

import { ShieldCheck, Signature } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { useOperation } from "@/components/ui/use-operation";
import type { Verification } from "@/lib/model/types/audit";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import { makeCheckpoint, verifyChain } from "./actions";
import { CheckpointPanel } from "./checkpoint";

function Finding({ found }: { found: Verification }): ReactNode {
  return found.ok ? (
    <Notice
      tone={found.absent > 0 ? "warn" : "ok"}
      role="status"
      title={`The chain is whole: ${plural(found.entries, "entry", "entries")} checked.`}
    >
      {found.absent > 0 && (
        <p className="font-medium">
          Missing, though no erasure is recorded: {plural(found.absent, "content")}, the first in entry{" "}
          {found.firstAbsent}.
        </p>
      )}
      {found.erased > 0 && <p>Erased, as the log records: {plural(found.erased, "content")}.</p>}
      Its last hash is <code>{found.head}</code>. Keep a checkpoint elsewhere to prove later that the log was not
      rewritten.
    </Notice>
  ) : (
    <Notice tone="danger" role="alert" title={`The chain is broken at entry ${found.seq}.`}>
      {found.problem}
    </Notice>
  );
}

/** The buttons, with `children` beside them and their results underneath. */
export function Verify({ children }: { children: ReactNode }): ReactNode {
  const [found, setFound] = useState<Verification | null>(null);
  const { run, busy, problem } = useOperation();
  const [signed, setSigned] = useState<SignedLog | null>(null);
  const signing = useOperation();
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <div className="flex flex-wrap gap-2">
          <Button size="sm" busy={busy} onClick={() => run(verifyChain, setFound)}>
            <ShieldCheck aria-hidden />
            {busy ? "Verifying…" : "Verify chain"}
          </Button>
          <Button size="sm" busy={signing.busy} onClick={() => signing.run(makeCheckpoint, setSigned)}>
            <Signature aria-hidden />
            {signing.busy ? "Signing…" : "Get checkpoint"}
          </Button>
        </div>
        {children}
      </div>
      {problem ? <ProblemNotice problem={problem} /> : found && !busy && <Finding found={found} />}
      {signing.problem ? (
        <ProblemNotice problem={signing.problem} />
      ) : (
        signed && <CheckpointPanel signed={signed} onDone={() => setSigned(null)} />
      )}
    </>
  );
}
