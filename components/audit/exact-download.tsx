"use client";

import { KeyRound } from "lucide-react";
import { type ReactNode, useId, useRef } from "react";
import { useAccount } from "@/components/session/account";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";

/** For admins only: says what an export with credentials is, before it offers the links in `children`. */
export function ExactDownload({ children }: { children: ReactNode }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  if (useAccount().account.role !== "admin") return null;
  return (
    <>
      <Button size="sm" onClick={() => dialog.current?.showModal()}>
        <KeyRound aria-hidden />
        Exact…
      </Button>
      <Dialog ref={dialog} question="Download with credentials?" aria-describedby={id}>
        <p id={id} className="mt-2 text-muted">
          Other downloads leave out or mask the passwords, keys and tokens that agents have handled. This one has them
          in clear, and the audit log records that you asked for it.
        </p>
        <div className="mt-5 flex flex-wrap justify-end gap-2">
          <Button size="sm" onClick={() => dialog.current?.close()}>
            Close
          </Button>
          {children}
        </div>
      </Dialog>
    </>
  );
}
