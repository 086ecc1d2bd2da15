"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { useOperation } from "@/components/ui/use-operation";
import { setPaused } from "./actions";

/** Without `agent`, it pauses everything. */
export function Pause({ agent }: { agent?: string }): ReactNode {
  return (
    <Confirm
      verb={agent ? "Pause" : "Pause all"}
      subject={agent ?? "agents"}
      run={(account) => setPaused(account, true, agent)}
    >
      New requests are blocked and approved ones do not start, until an admin resumes. Calls that are under way finish.
    </Confirm>
  );
}

/** With `named`, the button shows the agent's name, for where several stand side by side. */
export function Unpause({ agent, named = false }: { agent?: string; named?: boolean }): ReactNode {
  // The button has no room beside it, so its refusal appears under the header.
  const { run, busy } = useOperation();
  const name = `Resume ${agent ?? "Holdpoint"}`;
  return (
    <Button
      size="sm"
      aria-label={name}
      busy={busy}
      onClick={() => run((account) => setPaused(account, false, agent))}
      className="max-w-full wrap-anywhere"
    >
      {named ? name : "Resume"}
    </Button>
  );
}
