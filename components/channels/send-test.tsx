"use client";

import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { useOutcome } from "@/components/ui/use-outcome";
import type { ChannelView, TestResult } from "@/lib/model/types/channel";
import { testChannel } from "./actions";

export function SendTest({ channel: { name, state, deliveredAt } }: { channel: ChannelView }): ReactNode {
  const { run, busy, problem } = useOperation();
  // A success is outdated by a later fault, and a failure by a later delivery.
  const [result, setResult] = useOutcome<TestResult & { deliveredBefore: string | null }>((test) =>
    test.ok ? state === "ok" : deliveredAt === test.deliveredBefore,
  );
  const send = (): void => {
    setResult(null);
    run(
      (account) => testChannel(account, name),
      (test) => setResult({ ...test, deliveredBefore: deliveredAt }),
    );
  };
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-2 border-t px-4 py-3">
      <Button busy={busy} onClick={send}>
        <Send aria-hidden /> Send a test
      </Button>
      <p role="status" className={`wrap-anywhere ${result?.ok === false ? "text-danger" : "text-muted"}`}>
        {busy ? "Sending…" : result && `${result.ok ? "Sent" : "The test failed"}. ${result.detail}`}
      </p>
      {problem && <ProblemNotice problem={problem} className="w-full" />}
    </div>
  );
}
