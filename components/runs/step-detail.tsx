import Link from "next/link";
import type { ReactNode } from "react";
import { CallCard } from "@/components/call/call-card";
import { JsonCard } from "@/components/call/json-card";
import { VisibleText } from "@/components/call/visible-text";
import { ErasedNotice } from "@/components/erasure/erased-notice";
import { StandingNotice } from "@/components/request/outcome";
import { resultTitle } from "@/components/request/words";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { ModelUsage, ReportedStep, RequestStep } from "@/lib/model/types/run";

function Labelled({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div className="min-w-0">
      <p className="mb-1.5 text-xs font-semibold text-muted">{title}</p>
      <JsonCard text={text} />
    </div>
  );
}

export function RequestDetail({ step }: { step: RequestStep }): ReactNode {
  const { id, action, call, payload, context, result, at } = step;
  return (
    <>
      <StandingNotice request={step} />
      <ErasedNotice erased={step.erased} />
      {!step.erased?.includes("payload") && (
        <CallCard label={`The call of step ${step.step}`} {...{ action, call, payload, context }} />
      )}
      {result !== null && <Labelled title={resultTitle(step)} text={result} />}
      <p className="text-xs text-muted">
        <Time at={at} exact /> ·{" "}
        <Link href={`/requests/${id}`} prefetch={false} className="link">
          Open request
        </Link>
      </p>
    </>
  );
}

export function formatCost(cost: number): string {
  return cost.toLocaleString("en", {
    maximumSignificantDigits: 3,
    roundingPriority: "morePrecision",
    maximumFractionDigits: 2,
  });
}

function Usage({ usage }: { usage: ModelUsage }): ReactNode {
  const { model, inputTokens, cachedInputTokens, outputTokens, cost } = usage;
  const [read, cached, written] = [inputTokens, cachedInputTokens, outputTokens].map((n) => n.toLocaleString("en"));
  return (
    <p>
      <code className="font-medium">
        <VisibleText text={model} code />
      </code>{" "}
      read {read} tokens{cachedInputTokens > 0 && ` (${cached} cached)`} and wrote {written}.{" "}
      {cost === null ? "The policy has no price for it." : `That cost ${formatCost(cost)}.`}
    </p>
  );
}

export function ReportedDetail({ step: { cause, usage, content, at } }: { step: ReportedStep }): ReactNode {
  return (
    <>
      {cause && (
        <Notice tone="danger">
          The agent is told: <VisibleText text={cause.message} />
        </Notice>
      )}
      {usage && <Usage usage={usage} />}
      {content !== null && <Labelled title="Content, as the agent reports it" text={content} />}
      <p className="text-xs text-muted">
        <Time at={at} exact />
        {content === null && " · No content was reported, or it was erased."}
      </p>
    </>
  );
}
