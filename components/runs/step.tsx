import { ChevronRight } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { guardOf, waitOf } from "@/components/guards/words";
import { Summary } from "@/components/request/summary";
import { DECIDED } from "@/components/request/words";
import { Badge } from "@/components/ui/badge";
import { duration, durationBetween } from "@/components/ui/duration";
import { plural } from "@/components/ui/plural";
import { StatusBadge } from "@/components/ui/status-badge";
import type { CauseCode } from "@/lib/model/types/request";
import type { ReportedStep, RequestStep, StepKind } from "@/lib/model/types/run";
import { ReportedDetail, RequestDetail } from "./step-detail";

export type Step = RequestStep | ReportedStep;

const KINDS: Record<StepKind, string> = { node: "Node", model: "Model call", tool: "Tool" };
const EFFECTS = { allow: "allowed", hold: "held", block: "blocked" };
/** A payload's gist is read from its start. */
const GIST_CHARACTERS = 4000;

const HOLDS: Partial<Record<CauseCode, string>> = {
  duplicate: "as a possible duplicate",
  rejected_before: "because an equal request was rejected",
  edited_before: "because an equal request was edited",
  call_changed: "because the policy changed its call",
};

function holdOf(heldBy: NonNullable<RequestStep["heldBy"]>): string {
  const guard = guardOf(heldBy);
  return guard ? `by ${guard}` : (HOLDS[heldBy.code] ?? "for a person");
}

/** What the policy said, then what a guard or a dry run made of it. */
function verdictOf({ verdict: { effect, rule }, cause, status, wouldBe, heldBy }: RequestStep): string {
  const guard = guardOf(cause);
  const byRule = rule === "default" ? "by default" : `by the rule ${rule}`;
  const policy = `${EFFECTS[effect]} ${byRule}`;
  if (cause.code === "invalid_payload") return "blocked: its payload is not valid";
  if (wouldBe) {
    const otherwise = wouldBe === effect ? byRule : "as a repeat";
    return `would have been ${EFFECTS[wouldBe]} ${guard ? `by ${guard}` : otherwise}`;
  }
  if (!guard) return heldBy ? `${policy}, but held ${holdOf(heldBy)}` : policy;
  if (status === "approved") return `${policy}; waits ${waitOf(cause)}`;
  const byGuard = `${status === "pending_approval" ? "held" : "blocked"} by ${guard}`;
  return effect === "allow" ? `${policy}, but ${byGuard}` : byGuard;
}

function RequestLine({ step }: { step: RequestStep }): ReactNode {
  const last = step.decisions.at(-1);
  return (
    <>
      <span className="mt-0.5 block text-[0.8125rem]">
        <Summary
          action={step.action}
          payloadStart={step.erased?.includes("payload") ? "" : step.payload.slice(0, GIST_CHARACTERS)}
        />
      </span>{" "}
      <span className="mt-0.5 block text-xs text-muted first-letter:uppercase">
        {verdictOf(step)}
        {last && ` · ${DECIDED[last.decision]} by ${last.by}`}
      </span>
    </>
  );
}

function Marks({ step }: { step: Step }): ReactNode {
  const isRequest = step.kind === "request";
  const hasFinding = step.flags.includes("injection");
  return (
    <>
      {isRequest ? (
        <StatusBadge status={step.status} />
      ) : (
        <span className="text-xs text-muted">
          {KINDS[step.kind]}
          {step.usage && ` · ${plural(step.usage.inputTokens + step.usage.outputTokens, "token")}`}
        </span>
      )}{" "}
      {step.status === "stopped" && <Badge tone="danger">Stopped by {guardOf(step.cause ?? {})}</Badge>}{" "}
      {hasFinding && <Badge tone="warn">Possible injection</Badge>}{" "}
      {step.firstRisky && <Badge tone="danger">First risky step</Badge>}
    </>
  );
}

interface StepRowProps {
  step: Step;
  runStartedAt: string;
  /** Whenever it changes to a number above zero, the step opens and takes the focus. */
  summoned: number;
}

function Row({ step, runStartedAt, summoned }: StepRowProps): ReactNode {
  const [open, setOpen] = useState(false);
  const summary = useRef<HTMLElement>(null);
  useEffect(() => {
    if (summoned > 0) setOpen(true);
  }, [summoned]);
  // Only once it is open is there room below to bring a last step to the top.
  const arrived = useRef(0);
  useEffect(() => {
    if (!open || summoned <= arrived.current) return;
    arrived.current = summoned;
    summary.current?.focus({ preventScroll: true });
    summary.current?.scrollIntoView();
  }, [open, summoned]);

  return (
    <li className={step.firstRisky ? "shadow-[inset_3px_0_var(--color-danger)]" : undefined}>
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary
          ref={summary}
          className="grid scroll-mt-24 grid-cols-[2rem_minmax(0,1fr)_auto_auto] items-baseline gap-x-2 py-2 pr-2 pl-1 -outline-offset-2 hover:bg-sunken/60 sm:grid-cols-[2.75rem_minmax(0,1fr)_auto_auto] sm:gap-x-3 sm:pr-3"
        >
          <span className="text-right text-xs text-muted tabular-nums">{step.step}</span>{" "}
          <span className="wrap-anywhere">
            <span className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
              <code className={step.kind === "request" ? "font-semibold" : undefined}>
                <VisibleText text={step.action} code />
              </code>{" "}
              <Marks step={step} />
            </span>{" "}
            {step.kind === "request" && <RequestLine step={step} />}
          </span>{" "}
          <span className="text-right text-xs leading-5 text-muted tabular-nums">
            +{durationBetween(runStartedAt, step.at)}{" "}
            {step.kind === "request" && step.durationMs ? (
              <span className="block">took {duration(step.durationMs)}</span>
            ) : null}
          </span>
          <ChevronRight aria-hidden className={`mt-0.5 size-4 self-start text-muted ${open ? "rotate-90" : ""}`} />
        </summary>
        {open && (
          <div className="flex flex-col gap-3 px-3 pt-1 pb-4 wrap-anywhere sm:pr-4 sm:pl-15">
            {step.kind === "request" ? <RequestDetail step={step} /> : <ReportedDetail step={step} />}
          </div>
        )}
      </details>
    </li>
  );
}

function versionOf({ step, summoned }: StepRowProps): string {
  const changing = step.kind === "request" ? [step.updatedAt, step.cause.message, step.flags] : [];
  return [summoned, step.firstRisky, step.status, ...changing].join();
}

/** Every live update brings each step anew, but draws only those that have changed. */
export const StepRow = memo(Row, (before, after) => versionOf(before) === versionOf(after));
