"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import type { PolicyView } from "@/lib/model/types/policy";
import { rollBackPolicy } from "./actions";
import { Review } from "./review";

export function RollBack({ to, current }: { to: PolicyView; current: PolicyView }): ReactNode {
  const router = useRouter();
  const button = useRef<HTMLButtonElement>(null);
  const [reviewing, setReviewing] = useState(false);
  // Another version in force needs another replay.
  const draft = useMemo(() => ({ text: to.text, base: to.version }), [to.text, to.version, current.version]);
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Button ref={button} onClick={() => setReviewing(true)}>
          Review a rollback
        </Button>
        <p className="text-[0.8125rem] text-muted">
          It saves this text as a new version, with the credentials that it had.
        </p>
      </div>
      {reviewing && (
        <Review
          draft={draft}
          current={current}
          verb="Roll back"
          run={(account, confirmations) =>
            rollBackPolicy(account, { version: to.version, base: current.version, ...confirmations })
          }
          onDone={({ version }) => router.push(`/policy/${version}`)}
          onCancel={() => {
            setReviewing(false);
            button.current?.focus();
          }}
        />
      )}
    </>
  );
}
