import type { ReactNode } from "react";
import { JsonCard } from "@/components/call/json-card";
import { LongText } from "@/components/call/long-text";
import type { Tone } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { RunStatus, RunView } from "@/lib/model/types/run";

const VERDICTS: Partial<Record<RunStatus, { tone: Tone; title: string }>> = {
  waiting: { tone: "accent", title: "The run is not judged yet" },
  unproven: { tone: "warn", title: "The run is not proven" },
  stopped: { tone: "danger", title: "Why the run failed" },
  failed: { tone: "danger", title: "Why the run failed" },
};

/** What the agent finished with, and what is wrong with it. */
export function Ending({ view: { status, output, error, exitCode, problems } }: { view: RunView }): ReactNode {
  if (output === null && error === null && !exitCode && problems.length === 0) return null;
  return (
    <div id="output">
      <Section title="Output">
        {Boolean(exitCode) && <Notice tone="danger" title={`The command ended with exit code ${exitCode}`} />}
        {error !== null && (
          <Notice tone="danger" title="The agent reported an error">
            <LongText text={error} />
          </Notice>
        )}
        {problems.length > 0 && (
          <Notice {...(VERDICTS[status] ?? { tone: "danger", title: "The output was not accepted" })}>
            <ul aria-label="Problems" className="list-disc pl-4">
              {[...new Set(problems)].map((problem) => (
                <li key={problem}>
                  <LongText text={problem} />
                </li>
              ))}
            </ul>
          </Notice>
        )}
        {output !== null && <JsonCard text={output} />}
      </Section>
    </div>
  );
}
