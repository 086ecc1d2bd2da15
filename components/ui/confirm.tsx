"use client";

import { type ReactNode, useId, useRef, useState } from "react";
import { type Account, isOutdated, type Reply } from "@/components/shared/answers";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ProblemNotice } from "./notice";
import { useOperation } from "./use-operation";

interface ConfirmProps<Value, Shown> {
  /** The text of the button that opens the question, and of the one that says yes. */
  verb: string;
  /** What it is done to; completes the question and the opening button's name. */
  subject: string;
  variant?: "danger" | "primary";
  /** That of the opening button. */
  size?: "sm" | "md";
  /** The version that the page shows. `run` gets it as it was when the question opened, whatever has come since. */
  shown?: Shown;
  run: (account: Account, shown: Shown) => Promise<Reply<Value>>;
  onOpen?: () => void;
  onDone?: (value: Value) => void;
  /** The consequences. */
  children: ReactNode;
}

/** A button that asks first. */
export function Confirm<Value, Shown = undefined>({
  verb,
  subject,
  variant = "danger",
  size = "sm",
  shown,
  run,
  onOpen,
  onDone,
  children,
}: ConfirmProps<Value, Shown>): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const operation = useOperation();
  const [asked, setAsked] = useState(shown);
  const outdated = isOutdated(operation.problem);

  function ask(): void {
    setAsked(shown);
    onOpen?.();
    dialog.current?.showModal();
  }

  function confirm(): void {
    operation.run(
      (account) => run(account, asked as Shown),
      (value) => {
        dialog.current?.close();
        onDone?.(value);
      },
    );
  }

  return (
    <>
      <Button size={size} aria-label={`${verb} ${subject}`} onClick={ask}>
        {verb}
      </Button>
      <Dialog ref={dialog} question={`${verb} ${subject}?`} aria-describedby={id} onClose={operation.dismiss}>
        <div id={id} className="mt-2 text-muted">
          {children}
        </div>
        {operation.problem && <ProblemNotice problem={operation.problem} className="mt-4" />}
        <div className="mt-5 flex justify-end gap-2">
          <Button onClick={() => dialog.current?.close()}>{outdated ? "Close" : "Cancel"}</Button>
          {!outdated && (
            <Button variant={variant} busy={operation.busy} onClick={confirm}>
              {verb}
            </Button>
          )}
        </div>
      </Dialog>
    </>
  );
}
