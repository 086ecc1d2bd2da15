"use client";

import { type ReactNode, useLayoutEffect } from "react";
import { getTabState, setTabState } from "@/components/session/store";
import { withQuery } from "@/components/shared/inputs";

/** The sign-in opens beside this page, which keeps its address and everything that was typed. */
export function SignInAgain(): ReactNode {
  return (
    <>
      <a href={withQuery("/sign-in", { next: "/signed-in" })} target="_blank" rel="noopener" className="link">
        Sign in again
      </a>{" "}
      in a new tab, then come back. What you typed stays here.
    </>
  );
}

/** The text of a `ProblemNotice`. While it is on the page, the notice under the header does not repeat it. */
export function RefusalText({ problem }: { problem: { detail: string; code?: string } }): ReactNode {
  useLayoutEffect(() => {
    setTabState({ shownInPlace: [...getTabState().shownInPlace, problem] });
    return () => setTabState({ shownInPlace: getTabState().shownInPlace.filter((shown) => shown !== problem) });
  }, [problem]);
  return (
    <>
      {problem.detail} {problem.code === "unauthenticated" && <SignInAgain />}
    </>
  );
}
