"use client";

import { usePathname } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import type { Account } from "@/components/shared/answers";
import { setTabState } from "./store";

interface KnownAccount {
  /** The account that the person believes they act as. It changes only once they have been told of the new one. */
  account: Account;
  acknowledge(account: Account): void;
}

const AccountContext = createContext<KnownAccount | null>(null);

export function useAccount(): KnownAccount {
  const known = use(AccountContext);
  if (!known) throw new Error("A form that changes something belongs inside the signed-in layout.");
  return known;
}

/** A held Enter would click a button, or submit the form of a field, again and again. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  const isControl = event.target instanceof Element && event.target.matches("button, input, select");
  if (event.repeat && event.key === "Enter" && isControl) event.preventDefault();
}

function markInUse(): void {
  setTabState({ inUse: true });
}

/** Surrounds every signed-in page, and gives its forms what they share. */
export function AccountProvider({ first, children }: { first: Account; children: ReactNode }): ReactNode {
  const [account, acknowledge] = useState(first);
  const path = usePathname();

  useEffect(() => {
    document.addEventListener("keydown", ignoreHeldEnter);
    document.addEventListener("input", markInUse);
    return () => {
      document.removeEventListener("keydown", ignoreHeldEnter);
      document.removeEventListener("input", markInUse);
    };
  }, []);
  useEffect(() => {
    if (path) setTabState({ sessionEnded: false, inUse: false, refused: null });
  }, [path]);

  return <AccountContext value={useMemo(() => ({ account, acknowledge }), [account])}>{children}</AccountContext>;
}
