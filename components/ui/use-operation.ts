import { useRef, useState, useTransition } from "react";
import { reach } from "@/components/request/reach";
import { useAccount } from "@/components/session/account";
import { getTabState, reportSession, setTabState, useTabState } from "@/components/session/store";
import type { Account, Refusal, Reply } from "@/components/shared/answers";

/** Calls a server action, which passes `account` on to `change`. */
export type Send<Value> = (account: Account) => Promise<Reply<Value>>;

interface Operation {
  /** Does nothing while an earlier run is under way. `note` is shown with a refusal whose form has gone. */
  run<Value>(send: Send<Value>, onDone?: (value: Value) => void, note?: string): void;
  busy: boolean;
  /** Why the last run was refused. Show it with `ProblemNotice`. */
  problem: Refusal | null;
  dismiss(): void;
}

/** The one way in which a form or a button calls a server action. */
export function useOperation(): Operation {
  const { account, acknowledge } = useAccount();
  const [own, setOwn] = useState<Refusal | null>(null);
  // A tab has one refusal at a time, which lasts until the next attempt, the next page or a new sign-in.
  const problem = useTabState(({ refused }) => (refused?.problem === own ? own : null));
  const [busy, startTransition] = useTransition();
  // `busy` changes only with the next rendering, and two events can come before that.
  const underWay = useRef(false);

  function refuse(problem: Refusal, note?: string): void {
    if (problem.account) acknowledge(problem.account);
    if (problem.code === "unauthenticated") reportSession("ended");
    setOwn(problem);
    setTabState({ refused: { problem, note } });
  }

  return {
    busy,
    problem,
    dismiss() {
      if (getTabState().refused?.problem === own) setTabState({ refused: null });
    },
    run(send, onDone, note) {
      if (underWay.current) return;
      underWay.current = true;
      setTabState({ inUse: true, refused: null });
      startTransition(async () => {
        const reply = await reach(send(account));
        underWay.current = false;
        if (reply.ok) onDone?.(reply.value);
        else refuse(reply.problem, note);
      });
    },
  };
}
