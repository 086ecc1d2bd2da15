"use client";

import { type ReactNode, useState } from "react";
import { Findings } from "@/components/guards/findings";
import { Confirm } from "@/components/ui/confirm";
import { plural } from "@/components/ui/plural";
import type { FindingView } from "@/lib/model/types/guard";
import type { RunView } from "@/lib/model/types/run";
import { closeRun, dismissFindings, resumeRun } from "./actions";
import type { RunName } from "./address";

interface ControlProps extends RunName {
  /** Gets a sentence on what came of it. */
  onDone?: (message: string) => void;
}

interface StopControlProps extends ControlProps {
  stop: Pick<RunView, "stopEntry" | "closable">;
}

/** The question shows every line in full, because only what was seen may be dismissed. */
export function Dismiss({ agent, run, findings, onDone }: ControlProps & { findings: FindingView[] }): ReactNode {
  // Fixed when the question opens, so that a click under way cannot cover a finding that arrives meanwhile.
  const [shown, setShown] = useState<FindingView[]>([]);
  if (findings.length === 0) return null;
  return (
    <Confirm
      verb="Dismiss as false alarm"
      subject={`in the run ${run}`}
      variant="primary"
      onOpen={() => setShown(findings)}
      run={(account) => dismissFindings(account, { agent, run, upTo: shown.at(-1)?.entry ?? 0 })}
      onDone={({ tainted }) =>
        onDone?.(`Dismissed. The run ${run} ${tainted ? "has more findings" : "is no longer tainted"}.`)
      }
    >
      <p className="mb-3">
        With {shown.length > 1 ? `these ${plural(shown.length, "finding")}` : "this finding"} dismissed, the run’s
        allowed writes go ahead without a person again. Requests that are held already still need a decision. The same
        text raises no alarm in later runs of {agent}.
      </p>
      <Findings findings={shown} />
    </Confirm>
  );
}

export function Resume({ agent, run, stop, tainted, onDone }: StopControlProps & { tainted: boolean }): ReactNode {
  return (
    <Confirm
      verb="Resume run"
      subject={run}
      variant="primary"
      shown={stop}
      run={(account, shown) => resumeRun(account, { agent, run, shown })}
      onDone={({ status }) =>
        onDone?.(
          `The run ${run} may go on${status === "running" || status === "waiting" ? "" : " when the agent takes it up again"}.`,
        )
      }
    >
      The agent may go on with it, its approved requests start, and the circuit breaker counts anew.
      {tainted && " It stays tainted, so its writes still go to a person."}
    </Confirm>
  );
}

export function Close({ agent, run, stop, onDone }: StopControlProps): ReactNode {
  return (
    <Confirm
      verb="Close run"
      subject={run}
      shown={stop}
      run={(account, shown) => closeRun(account, { agent, run, shown })}
      onDone={() => onDone?.(`The run ${run} is closed and stays stopped.`)}
    >
      It stays stopped and leaves Needs attention. Its requests that have not started are cancelled.
    </Confirm>
  );
}
