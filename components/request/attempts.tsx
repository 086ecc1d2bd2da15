"use client";

import { type ReactNode, useMemo, useState } from "react";
import { JsonTree } from "@/components/call/json-tree";
import { OutboundView, parseCall } from "@/components/call/outbound-view";
import { Block } from "@/components/call/sheet";
import { VisibleText } from "@/components/call/visible-text";
import { Badge, type Tone } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import type { OutcomeKind } from "@/lib/model/types/call";
import type { AttemptView } from "@/lib/model/types/request";

const OUTCOMES: Record<OutcomeKind, [Tone, string]> = {
  success: ["ok", "Succeeded"],
  partial: ["warn", "Partly delivered"],
  passing: ["warn", "Passing fault"],
  needs_person: ["danger", "Needs a person"],
  agents_business: ["danger", "Error"],
  no_answer: ["warn", "No clear answer"],
  unclear_answer: ["warn", "Not confirmed"],
};

function Sent({ text }: { text: string }): ReactNode {
  const call = useMemo(() => parseCall(text), [text]);
  return call ? <OutboundView call={call} /> : <Block>The stored call is damaged.</Block>;
}

function Attempt({ attempt, latest }: { attempt: AttemptView; latest: boolean }): ReactNode {
  const { number, startedAt, endedAt, outcome, detail, call, answer } = attempt;
  const [toggled, setOpen] = useState<boolean | null>(null);
  const open = toggled ?? (latest && outcome !== null && outcome !== "success");
  const [tone, label] = outcome ? OUTCOMES[outcome] : (["accent", "Running"] as const);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)} className="card">
      <summary className="rounded-lg px-3 py-2.5 marker:text-muted sm:px-4">
        <span className="mr-1 font-medium">Attempt {number}</span> <Badge tone={tone}>{label}</Badge>{" "}
        <span className="ml-1 text-xs text-muted">
          <Time at={startedAt} exact />
          {endedAt && ` · ${(Date.parse(endedAt) - Date.parse(startedAt)).toLocaleString("en")} ms`}
        </span>
        {detail && (
          <span className="mt-1 block text-muted">
            <VisibleText text={detail} />
          </span>
        )}
      </summary>
      {open && (
        <>
          <Block title="Answer">{answer === null ? "None." : <JsonTree text={answer} />}</Block>
          <Block title="Request">
            {call === null ? (
              "The agent ran it itself."
            ) : (
              <div className="rounded-md border border-t-0">
                <Sent text={call} />
              </div>
            )}
          </Block>
        </>
      )}
    </details>
  );
}

/** Each attempt's request and answer. The latest starts open if it went wrong. */
export function Attempts({ attempts }: { attempts: AttemptView[] }): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-2">
      {attempts.map((attempt) => (
        <Attempt key={attempt.number} attempt={attempt} latest={attempt === attempts.at(-1)} />
      ))}
    </div>
  );
}
