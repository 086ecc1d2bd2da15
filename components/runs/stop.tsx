import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { Terms } from "@/components/ui/terms";
import type { Cause, CauseCode } from "@/lib/model/types/request";

const LOOP_ADVICE =
  "Read the run’s last steps. Resume it if the repeats were meant, and raise the threshold in the policy if they are usual; otherwise close it.";
const INJECTION_ADVICE =
  "Read the line. If it is harmless, dismiss it and the run goes on. Resume lets it go on with every write held; close it if this is an attack.";
const ADVICE: Partial<Record<CauseCode, string>> = {
  loop: LOOP_ADVICE,
  injection: INJECTION_ADVICE,
  limit: "The agent can go on once the limit has room. If such runs are usual, raise the limit in the policy.",
  paused: "If the pause is still on, an admin must end it. Then the agent can go on.",
};

/** For a job's run that has ended. */
const ENDED_ADVICE: Partial<Record<CauseCode, string>> = {
  loop: "The run has ended, and the job’s next start is a new run. If the repeats were meant, raise the threshold in the policy.",
  injection:
    "The run has ended, and the job’s next start is a new run. If the line is harmless, dismiss it, so that it does not stop that run too.",
};

/** Which threshold stopped a run, and what to do about it. */
export function StopFacts({ cause, resumable }: { cause: Cause; resumable: boolean }): ReactNode {
  const { code, rule, detail } = cause;
  return (
    <Terms>
      {code === "loop" && (
        <>
          <dt>Threshold</dt>
          <dd>
            <code>{rule}</code>
          </dd>
        </>
      )}
      <dt>What happened</dt>
      <dd>
        <VisibleText text={detail ?? `The agent was told “${cause.message}”`} />
      </dd>
      <dt>What to do</dt>
      <dd>{(resumable ? undefined : ENDED_ADVICE[code]) ?? ADVICE[code]}</dd>
    </Terms>
  );
}
