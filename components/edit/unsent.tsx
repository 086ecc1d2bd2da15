import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import type { Draft } from "./draft";
import { writeValues } from "./values";

/** An edit that was still open when the request ended. It stands below the call, so that it is not taken for it. */
export function UnsentEdit({ draft }: { draft: Draft }): ReactNode {
  return (
    <details className="card px-4 py-2.5">
      <summary className="font-medium">Your edit, which was never sent</summary>
      <div className="mt-2.5 mb-1.5">
        <CodeBlock label="Your edit" text={draft.mode === "json" ? draft.text : writeValues(draft.values, "")} />
      </div>
    </details>
  );
}
