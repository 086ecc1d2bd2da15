import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Row, Rows } from "@/components/ui/rows";
import type { PolicyChange, PolicyPreview } from "@/lib/model/types/policy";

const MAX_LISTED = 30;

const KINDS = {
  removed: { label: "Removed", tone: "danger" },
  changed: { label: "Changed", tone: "warn" },
  added: { label: "Added", tone: "neutral" },
} as const;

function ChangeRow({ change }: { change: PolicyChange }): ReactNode {
  const { kind, entry, details, warnings } = change;
  return (
    <Row
      title={<span className="inline-block first-letter:uppercase">{entry}</span>}
      badge={<Badge tone={KINDS[kind].tone}>{KINDS[kind].label}</Badge>}
      facts={
        <div className="mt-0.5 text-[0.8125rem] wrap-anywhere">
          {details.map((detail) => (
            <p key={detail} className="font-mono text-code text-muted">
              {detail}
            </p>
          ))}
          {warnings.map((warning) => (
            <p key={warning} className="mt-1 font-medium text-danger">
              {warning}
            </p>
          ))}
        </div>
      }
    />
  );
}

function countByKind(changes: PolicyChange[]): string {
  return Object.keys(KINDS)
    .map((kind) => [changes.filter((change) => change.kind === kind).length, kind] as const)
    .flatMap(([count, kind]) => (count > 0 ? `${plural(count, "entry", "entries")} ${kind}` : []))
    .join(", ");
}

/** What a draft does to the policy's entries and to what is stored. */
export function Changes({ preview }: { preview: PolicyPreview }): ReactNode {
  const { changes, retentionCut, warnings } = preview;
  const erased = retentionCut?.withinHour.contents ?? 0;
  return (
    <>
      {retentionCut && (
        <Notice
          tone={erased > 0 ? "danger" : "warn"}
          title={
            erased > 0 ? `${plural(erased, "content")} would be erased for good` : "Contents would be erased sooner"
          }
        >
          {retentionCut.summary}
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice tone="warn" title={plural(warnings.length, "warning")}>
          {warnings.map(({ line, message }, index) => (
            <p key={index}>
              Line {line}: {message}
            </p>
          ))}
        </Notice>
      )}
      {changes.length > 0 && (
        <Rows label="Changed entries">
          {changes.slice(0, MAX_LISTED).map((change) => (
            <ChangeRow key={change.entry} change={change} />
          ))}
        </Rows>
      )}
      {changes.length > MAX_LISTED && (
        <p className="text-[0.8125rem] text-muted">Not listed: {countByKind(changes.slice(MAX_LISTED))}.</p>
      )}
    </>
  );
}
