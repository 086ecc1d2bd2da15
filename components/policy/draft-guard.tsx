"use client";

import { useEffect } from "react";
import { hasDraftOnlyInTab } from "./draft-storage";

/** Asks before a tab closes with a policy draft that only it has. Every page has this, since a draft outlives /policy. */
export function DraftGuard(): null {
  useEffect(() => {
    const warn = (event: Event): void => {
      if (hasDraftOnlyInTab()) event.preventDefault();
    };
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
  return null;
}
