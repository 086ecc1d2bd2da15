import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { gistOf } from "./gist";

/** A payload in a line: a mail's subject and recipients, a command, a file's path, or the first fields. */
export function Summary({ action, payloadStart }: { action: string; payloadStart: string }): ReactNode {
  if (payloadStart === "") return <span className="text-muted">Erased</span>;
  const { text, shortened } = gistOf(action, payloadStart);
  if (text === "") return <span className="text-muted">No fields</span>;
  return (
    <span>
      <VisibleText text={text} code />
      {shortened && <span className="text-xs text-muted">… (shortened)</span>}
    </span>
  );
}
