import Link from "next/link";
import type { ReactNode } from "react";
import { guardOf } from "@/components/guards/words";
import { withQuery } from "@/components/shared/inputs";
import { plural } from "@/components/ui/plural";
import { Table, TableRow } from "@/components/ui/table";
import type { BlockedAction, Usage } from "@/lib/model/types/usage";
import { Columns } from "./columns";
import { money, percent, roughly } from "./format";
import { Bar, moreText, Panel, SHOWN, Stat } from "./parts";

export function Actions({ usage }: { usage: Usage }): ReactNode {
  const { actions } = usage;
  const most = Math.max(1, actions[0]?.submitted ?? 0);
  return (
    <Panel
      usage={usage}
      table="actions"
      title="Calls per action"
      rows={actions.length}
      none="No agent asked for anything."
      lead={moreText(actions.length)}
    >
      <Table label="Calls per action" subject="Action" figures={["Asked", "Held", "Completed", "Failed"]}>
        {actions.slice(0, SHOWN).map(({ action, submitted, held, granted, completed, failed, cost }) => (
          <TableRow key={action} figures={[submitted, held, completed, failed]}>
            <div className="sm:w-[38vw] sm:max-w-lg">
              <code className="mr-1 font-medium">{action}</code>{" "}
              {granted > 0 && (
                <span className="mr-2 text-xs text-muted">{granted.toLocaleString("en")} by a grant</span>
              )}
              {cost !== null && <span className="text-xs text-muted">cost {money(cost)}</span>}
              <Bar parts={[[submitted / most, "fill-edge"]]} />
            </div>
          </TableRow>
        ))}
      </Table>
    </Panel>
  );
}

const CAUSES: Record<string, string> = {
  decision: "Rejected by a person",
  already_rejected: "Sent again after a rejection",
  default: "Blocked because no rule allows it",
  invalid_payload: "Blocked for an invalid payload",
  queue_full: "Blocked because too many were waiting",
};

function causeOf({ code, rule }: BlockedAction): string {
  if (code === "rule") return `Blocked by the rule ${rule}`;
  return CAUSES[code] ?? `Blocked by ${guardOf({ code, rule: rule ?? undefined }) ?? code}`;
}

export function Refused({ usage }: { usage: Usage }): ReactNode {
  const rows = usage.refused;
  return (
    <Panel
      usage={usage}
      table="refused"
      title="Blocked and rejected"
      rows={rows.length}
      none="Nothing was blocked or rejected."
      lead={moreText(rows.length)}
    >
      <Table label="Blocked and rejected actions" subject="Action" figures={["Times"]}>
        {rows.slice(0, SHOWN).map((row) => (
          <TableRow key={`${row.action} ${row.code} ${row.rule}`} figures={[row.count]}>
            <Link
              href={withQuery("/audit", { action: row.action, outcome: row.status })}
              prefetch={false}
              className="link font-mono text-code"
            >
              {row.action}
            </Link>
            <span className="block text-xs text-muted">{causeOf(row)}</span>
          </TableRow>
        ))}
      </Table>
    </Panel>
  );
}

function aboutText(ms: number | null): string {
  return ms === null ? "–" : `≈ ${roughly(ms)}`;
}

export function Decisions({ usage }: { usage: Usage }): ReactNode {
  const { approved, rejected, approvalRate, rejectionRate, medianMs, p95Ms, buckets } = usage.decisions;
  const { expired } = usage.requests;
  const columns = buckets
    .map(({ upToMs, count }) => {
      const label = upToMs === null ? "longer" : roughly(upToMs);
      const title = `${upToMs === null ? "Longer" : `Up to ${label}`}: ${count}`;
      return {
        key: label,
        label: label.replace(" min", "m").replace(" ", ""),
        title,
        parts: [[count, "fill-accent"]] as [number, string][],
      };
    })
    .slice(
      buckets.findIndex(({ count }) => count > 0),
      buckets.findLastIndex(({ count }) => count > 0) + 1,
    );
  return (
    <Panel
      usage={usage}
      table="decisions"
      title="Decisions"
      rows={approved + rejected}
      none="Nobody approved or rejected anything."
      lead={`Each column counts the decisions that took up to that long. The median and p95 are estimated from them, and so approximate.${expired > 0 ? ` ${plural(expired, "request")} expired.` : ""}`}
    >
      <div className="card flex flex-col gap-4 p-4">
        <div>
          <dl className="flex justify-between gap-4 *:last:text-right">
            <Stat label={`${approved.toLocaleString("en")} approved`} value={percent(approvalRate)} />
            <Stat label={`${rejected.toLocaleString("en")} rejected`} value={percent(rejectionRate)} />
          </dl>
          <Bar
            parts={[
              [approvalRate ?? 0, "fill-ok"],
              [rejectionRate ?? 0, "fill-danger"],
            ]}
          />
        </div>
        <dl className="flex justify-between gap-4 *:last:text-right">
          <Stat label="Median time to decision" value={aboutText(medianMs)} />
          <Stat label="p95" value={aboutText(p95Ms)} />
        </dl>
        <Columns
          label={`Decisions by how long they took. ${columns.map(({ title }) => title).join(". ")}.`}
          columns={columns}
          height="h-20"
        />
      </div>
    </Panel>
  );
}
