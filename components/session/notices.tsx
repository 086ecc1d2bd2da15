"use client";

import { type ReactNode, useEffect } from "react";
import { type Account, isSameAccount } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { SignInAgain } from "@/components/ui/refusal";
import { useAccount } from "./account";
import { getTabState, setTabState, useTabState } from "./store";

/** A refusal whose form has left the page, as it does when someone else has settled the matter first. */
function FormlessRefusal(): ReactNode {
  const refused = useTabState(({ refused, shownInPlace }) =>
    refused && !shownInPlace.includes(refused.problem) ? refused : null,
  );
  if (!refused) return null;
  return (
    <Notice tone="danger" role="alert">
      <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
        <div className="min-w-0 grow basis-52">
          <p>{refused.problem.detail}</p>
          {refused.note && (
            <p className="mt-1 max-h-24 overflow-y-auto whitespace-pre-wrap">
              <span className="text-muted">Your note:</span> {refused.note}
            </p>
          )}
        </div>
        <Button size="sm" className="sm:-my-1.5" onClick={() => setTabState({ refused: null })}>
          Dismiss
        </Button>
      </div>
    </Notice>
  );
}

/** Stands under the header, and says when the page is no longer what it seems. `current` is the session's account. */
export function SessionNotices({ current }: { current: Account }): ReactNode {
  const { account, acknowledge } = useAccount();
  const sessionEnded = useTabState((state) => state.sessionEnded);
  const formSaysSo = useTabState(({ refused }) => refused?.problem.code === "unauthenticated");
  const { email, role } = current;
  useEffect(() => {
    // A refusal that named the new account is outdated by the next change of account.
    const named = getTabState().refused?.problem.account;
    if (named && !isSameAccount({ email, role }, named)) setTabState({ refused: null });
  }, [email, role]);
  return (
    <div className="flex flex-col gap-2 border-b bg-surface px-4 py-2 empty:hidden">
      {sessionEnded && !formSaysSo && (
        <Notice tone="warn" role="status">
          Your session has ended, so this page is no longer kept up to date. <SignInAgain />
        </Notice>
      )}
      {!isSameAccount(current, account) && (
        <Notice tone="warn" role="status">
          <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
            <p className="grow basis-52">
              {current.email === account.email
                ? `Your role has changed from ${account.role} to ${current.role}.`
                : `This browser is now signed in as ${current.email} (${current.role}), no longer as ${account.email}.`}
            </p>
            <Button size="sm" className="sm:-my-1.5" onClick={() => acknowledge(current)}>
              Continue
            </Button>
          </div>
        </Notice>
      )}
      <FormlessRefusal />
    </div>
  );
}
