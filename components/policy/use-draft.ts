import { useEffect, useState } from "react";

export interface KeptDraft {
  text: string;
  base: number;
  /** The text of that version, to show and merge what others save meanwhile. */
  baseText: string;
  /** A credential is written out in it, so it is not left on the disk. */
  sensitive?: boolean;
}

/** Storage can be full or switched off. */
function attempt<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function put(storage: Storage, key: string, draft: KeptDraft | null): boolean {
  if (draft) storage.setItem(key, JSON.stringify(draft));
  else storage.removeItem(key);
  return true;
}

/** A person's draft. Each tab keeps its own, and the browser keeps the latest for when the tab has been closed. */
export function useDraft(email: string): [KeptDraft | null, (draft: KeptDraft | null) => void] {
  const key = `holdpoint.policy-draft.${email}`;
  const [draft, setDraft] = useState<KeptDraft | null>(null);
  const [fragile, setFragile] = useState(false);

  useEffect(() => {
    const kept: KeptDraft | null | undefined = attempt(() =>
      JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null"),
    );
    setDraft(kept ?? null);
    setFragile(kept?.sensitive === true);
  }, [key]);

  useEffect(() => {
    if (!fragile) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [fragile]);

  function keep(next: KeptDraft | null): void {
    setDraft(next);
    attempt(() => put(sessionStorage, key, next));
    const stored = attempt(() => put(localStorage, key, next?.sensitive ? null : next));
    setFragile(next !== null && (next.sensitive === true || !stored));
  }

  return [draft, keep];
}
