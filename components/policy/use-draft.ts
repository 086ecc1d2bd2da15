import { useEffect, useState } from "react";
import { copyToDisk, findOnDisk, type KeptDraft, openDraft, storeDraft } from "./draft-storage";

interface DraftKeeper {
  kept: KeptDraft | null;
  /** In this tab. Null ends the draft. */
  keep: (draft: KeptDraft | null) => void;
  /** On the disk too, for when the tab has been closed. Only for a draft that is known to show no credential. */
  keepOnDisk: () => void;
  /** Set once this tab's draft has ended, if the disk has a draft from another tab. */
  openOther: (() => void) | undefined;
}

/** A person's draft in this tab. */
export function useDraft(email: string): DraftKeeper {
  const [kept, setKept] = useState<KeptDraft | null>(null);
  const [hasOther, setHasOther] = useState(false);

  useEffect(() => setKept(openDraft(email)), [email]);

  function openOther(): void {
    setKept(openDraft(email));
    setHasOther(false);
  }

  return {
    kept,
    keep(next) {
      setKept(next);
      storeDraft(email, next);
      setHasOther(next === null && findOnDisk(email) !== undefined);
    },
    keepOnDisk: () => copyToDisk(email),
    openOther: hasOther ? openOther : undefined,
  };
}
