"use client";

import { createContext, type ReactNode, use } from "react";
import { CodeBlock } from "./code-block";

const NeedsNpx = createContext(false);

export function CommandsProvider({ needNpx, children }: { needNpx: boolean; children: ReactNode }): ReactNode {
  return <NeedsNpx value={needNpx}>{children}</NeedsNpx>;
}

/** The command line as it must be typed for this installation. */
function useCommand(text: string): string {
  return use(NeedsNpx) ? text.replace(/(?<=^|\s)holdpoint(-agent)? /gm, "npx $&") : text;
}

/** A `holdpoint` or `holdpoint-agent` command within a sentence. */
export function Command({ text }: { text: string }): ReactNode {
  return <code className="text-ink">{useCommand(text)}</code>;
}

/** The same, as a block to copy. */
export function CommandBlock({ label, text }: { label: string; text: string }): ReactNode {
  return <CodeBlock label={label} text={useCommand(text)} />;
}
