"use client";

import { type ReactNode, useId, useRef } from "react";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { ProblemNotice } from "./notice";
import { type Send, useOperation } from "./use-operation";

interface ConfirmProps<Value> {
  /** The text of the button that opens the question, and of the one that says yes. */
  verb: string;
  /** What it is done to; completes the question and the opening button's name. */
  subject: string;
  variant?: "danger" | "primary";
  run: Send<Value>;
  onOpen?: () => void;
  onDone?: (value: Value) => void;
  /** The consequences. */
  children: ReactNode;
}

/** A button that asks first. */
export function Confirm<Value>({
  verb,
  subject,
  variant = "danger",
  run,
  onOpen,
  onDone,
  children,
}: ConfirmProps<Value>): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const operation = useOperation();

  function ask(): void {
    onOpen?.();
    dialog.current?.showModal();
  }

  function confirm(): void {
    operation.run(run, (value) => {
      dialog.current?.close();
      onDone?.(value);
    });
  }

  return (
    <>
      <Button size="sm" aria-label={`${verb} ${subject}`} onClick={ask}>
        {verb}
      </Button>
      <Dialog ref={dialog} question={`${verb} ${subject}?`} aria-describedby={id} onClose={operation.dismiss}>
        <div id={id} className="mt-2 text-muted">
          {children}
        </div>
        {operation.problem && <ProblemNotice problem={operation.problem} className="mt-4" />}
        <div className="mt-5 flex justify-end gap-2">
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <Button variant={variant} busy={operation.busy} onClick={confirm}>
            {verb}
          </Button>
        </div>
      </Dialog>
    </>
  );
}
