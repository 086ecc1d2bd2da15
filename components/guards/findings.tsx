import Link from "next/link";
import type { ReactNode } from "react";
import { sliceWhole } from "@/components/call/characters";
import { VisibleText } from "@/components/call/visible-text";
import { Time } from "@/components/ui/time";
import type { FindingSource, FindingView } from "@/lib/model/types/guard";

export const SOURCES: Record<FindingSource, string> = {
  input: "the run’s input",
  step: "a step’s content",
  payload: "a request’s payload",
  result: "a request’s result",
};

const BRIEF_CONTEXT = 60;
const BRIEF_MATCH = 160;

function briefly({ before, match, after }: FindingView["excerpt"]): FindingView["excerpt"] {
  const start = (text: string, length: number): string =>
    text.length > length ? `${sliceWhole(text, 0, length)}…` : text;
  const skipped = before.length - BRIEF_CONTEXT;
  return {
    before: skipped > 0 ? `…${sliceWhole(before, skipped, before.length)}` : before,
    match: start(match, BRIEF_MATCH).replace(/[\n ]+/g, " "),
    after: start(after, BRIEF_CONTEXT),
  };
}

/** The line in which a rule matched, and where it came from. A `brief` one leaves room for what stands below it. */
export function Finding({ finding, brief = false }: { finding: FindingView; brief?: boolean }): ReactNode {
  const { rule, source, request, at, dismissedBy, excerpt } = finding;
  const { before, match, after } = brief ? briefly(excerpt) : excerpt;
  const mark = dismissedBy ? "bg-sunken text-ink" : "bg-danger-soft text-danger";
  return (
    <div className="min-w-0 wrap-anywhere">
      <blockquote className="rounded-md border bg-surface px-2.5 py-1.5 font-mono text-code text-ink max-sm:text-xs/5">
        {before + match + after === "" && <span className="font-sans text-muted">The text was erased.</span>}
        <VisibleText text={before} code />
        <mark className={`rounded-sm font-semibold underline decoration-dotted underline-offset-3 ${mark}`}>
          <VisibleText text={match} code />
        </mark>
        <VisibleText text={after} code />
      </blockquote>
      <p className="mt-1 text-xs text-muted">
        {rule === "classifier-unavailable" ? "Left unread in" : "Found in"}{" "}
        {request ? (
          <Link href={`/requests/${request}`} prefetch={false} className="link">
            {SOURCES[source]}
          </Link>
        ) : (
          SOURCES[source]
        )}{" "}
        <Time at={at} /> by{" "}
        {rule.startsWith("classifier") ? (
          "the classifier"
        ) : (
          <>
            the rule <code className="text-xs">{rule}</code>
          </>
        )}
        .{dismissedBy && ` Dismissed as a false alarm by ${dismissedBy}.`}
      </p>
    </div>
  );
}

export function Findings({ findings }: { findings: FindingView[] }): ReactNode {
  return (
    <ul aria-label="Findings" className="flex flex-col gap-3">
      {findings.map((finding) => (
        <li key={finding.entry}>
          <Finding finding={finding} />
        </li>
      ))}
    </ul>
  );
}
