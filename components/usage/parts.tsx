import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import type { Usage, UsageTable } from "@/lib/model/types/usage";

/** How many rows a table shows. Its file has them all. */
export const SHOWN = 10;

interface PanelProps {
  usage: Usage;
  table: UsageTable;
  title: string;
  lead?: ReactNode;
  /** How many rows there are, and what to say when there are none. */
  rows: number;
  none: string;
  children: ReactNode;
}

/** A section whose figures can be downloaded. */
export function Panel({ usage: { from, to }, table, title, lead, rows, none, children }: PanelProps): ReactNode {
  const download = (
    <a
      href={withQuery("/usage/export", { table, from, to })}
      aria-label={`${title} as CSV`}
      className={buttonClass({ variant: "quiet", size: "sm", className: "-my-1" })}
    >
      <Download aria-hidden /> CSV
    </a>
  );
  return (
    <Section title={title} actions={rows > 0 && download}>
      {rows > 0 ? children : <p className="card px-4 py-6 text-center text-muted">{none}</p>}
      {rows > 0 && lead && <p className="text-[0.8125rem] text-pretty text-muted">{lead}</p>}
    </Section>
  );
}

export function moreText(rows: number): string {
  return rows > SHOWN ? `${(rows - SHOWN).toLocaleString("en")} more are in the CSV. ` : "";
}

/** Shares from 0 to 1, end to end. The figures beside it say the same. */
export function Bar({ parts }: { parts: [share: number, fill: string][] }): ReactNode {
  let end = 0;
  return (
    <svg aria-hidden className="mt-1.5 h-1.5 w-full rounded-full bg-sunken">
      {parts.map(([share, fill]) => {
        const x = end;
        end += share;
        return <rect key={fill} x={`${x * 100}%`} width={`${share * 100}%`} height="100%" className={fill} />;
      })}
    </svg>
  );
}

export function Legend({ items }: { items: [label: string, fill: string][] }): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {items.map(([label, fill]) => (
        <li key={fill} className="flex items-center gap-1.5 wrap-anywhere">
          <svg aria-hidden className="size-2.5 shrink-0 rounded-xs">
            <rect width="100%" height="100%" className={fill} />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}

export function Stat({ label, value, children }: { label: string; value: string; children?: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs font-semibold text-muted">{label}</dt>
      <dd className="mt-0.5 text-2xl font-semibold tracking-tight tabular-nums wrap-anywhere">{value}</dd>
      {children && <dd className="mt-0.5 text-xs text-muted">{children}</dd>}
    </div>
  );
}
