import { useEffect, useState } from "react";

export interface KeptDraft {
  text: string;
  base: number;
  /** The text of that version, to show and merge what others save meanwhile. */
  baseText: string;
}

interface DraftKeeper {
  kept: KeptDraft | null;
  /** In this tab. Null ends the draft. */
  keep: (draft: KeptDraft | null) => void;
  /** On the disk too, for when the tab has been closed. Only for a draft that is known to show no credential. */
  keepOnDisk: () => void;
}

/** Storage can be full or switched off. */
function attempt<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** A person's draft. Leaving asks first unless the disk has this very one, which another tab may have replaced. */
export function useDraft(email: string): DraftKeeper {
  const key = `holdpoint.policy-draft.${email}`;
  const [kept, setKept] = useState<KeptDraft | null>(null);

  useEffect(() => {
    setKept(attempt(() => JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null")) ?? null);
  }, [key]);

  useEffect(() => {
    if (!kept) return;
    const warn = (event: Event): void => {
      if (attempt(() => localStorage.getItem(key)) !== JSON.stringify(kept)) event.preventDefault();
    };
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [key, kept]);

  return {
    kept,
    keep(next) {
      setKept(next);
      // What does not fit must not leave an older draft in its place.
      attempt(() => sessionStorage.removeItem(key));
      attempt(() => (next ? sessionStorage.setItem(key, JSON.stringify(next)) : localStorage.removeItem(key)));
    },
    keepOnDisk: () => attempt(() => kept && localStorage.setItem(key, JSON.stringify(kept))),
  };
}
