import type { ReactNode } from "react";
import { LongText } from "@/components/call/long-text";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { RunDecision } from "@/lib/model/types/run";

const VERBS: Record<RunDecision["decision"], string> = { resume: "Resumed", close: "Closed" };

/** Who resumed or closed the run. */
export function Decisions({ decisions }: { decisions: RunDecision[] }): ReactNode {
  if (decisions.length === 0) return null;
  return (
    <Section title="Decisions">
      <ol className="card divide-y">
        {decisions.map(({ entry, decision, by, at, note }) => (
          <li key={entry} className="px-4 py-2.5 wrap-anywhere">
            {VERBS[decision]} by {by} <span className="text-muted">·</span> <Time at={at} className="text-muted" />
            {note !== null && <LongText text={note} />}
          </li>
        ))}
      </ol>
    </Section>
  );
}
