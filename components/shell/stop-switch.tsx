"use client";

import type { ReactNode } from "react";
import { type Account, isOutdated, type Reply } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { useOperation } from "@/components/ui/use-operation";
import { useShown } from "@/components/ui/use-shown";
import { setPaused } from "./actions";

/** Without `agent`, it pauses everything. */
export function Pause({ agent }: { agent?: string }): ReactNode {
  return (
    <Confirm
      verb={agent ? "Pause" : "Pause all"}
      subject={agent ?? "agents"}
      run={(account) => setPaused(account, { paused: true, agent })}
    >
      New requests are blocked and approved ones do not start, until an admin resumes. Calls that are under way finish.
    </Confirm>
  );
}

interface UnpauseProps {
  agent?: string;
  pauseEntry: number;
  /** The button shows the agent's name, for where several stand side by side. */
  named?: boolean;
}

export function Unpause({ agent, pauseEntry, named = false }: UnpauseProps): ReactNode {
  // One pause looks like the next, so a live update must not put a later one under this button unannounced.
  const [shown, catchUp] = useShown(pauseEntry);
  // The button has no room beside it, so its refusal appears under the header.
  const { run, busy } = useOperation();
  const name = `Resume ${agent ?? "Holdpoint"}`;

  async function resume(account: Account): Promise<Reply<unknown>> {
    const reply = await setPaused(account, { paused: false, agent, shown: { pauseEntry: shown } });
    if (!reply.ok && isOutdated(reply.problem)) catchUp();
    return reply;
  }

  return (
    <Button size="sm" aria-label={name} busy={busy} onClick={() => run(resume)} className="max-w-full wrap-anywhere">
      {named ? name : "Resume"}
    </Button>
  );
}
