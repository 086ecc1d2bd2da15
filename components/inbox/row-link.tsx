import { memo, type ReactNode } from "react";
import { ApprovalBadges } from "@/components/request/approvals";
import { Summary } from "@/components/request/summary";
import { flagsOf } from "@/components/request/words";
import { Badge } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import type { Row } from "./rows";

const Gist = memo(Summary);

/** A decision draws the list anew twice before the next request is on screen, and changes no other row. */
const Contents = memo(function Contents({ row }: { row: Row }): ReactNode {
  const { action, agent, payloadStart, createdAt, gone } = row;
  return (
    <>
      <code className={`block font-semibold ${gone ? "line-through" : ""}`}>{action}</code>
      <span className="mt-0.5 block text-[0.8125rem]">
        <Gist action={action} payloadStart={payloadStart} />
      </span>
      <span className="mt-1 grid grid-cols-[minmax(0,1fr)_6.5rem] items-baseline text-xs text-muted">
        <span className="flex flex-wrap items-center gap-1.5">
          {agent}
          {flagsOf(row).map((flag) => (
            <Badge key={flag} tone="warn">
              {flag}
            </Badge>
          ))}
          {row.edited && <Badge tone="accent">Edited</Badge>}
          <ApprovalBadges approval={row.approval} mine={row.can.approve} />
        </span>
        <span className="flex justify-end whitespace-nowrap">{gone ? "No longer waits" : <Time at={createdAt} />}</span>
      </span>
    </>
  );
});

/** A row is as high when it is gone as when it waits, so that the rows below it stay put. */
export function RowLink({ row, selected, onOpen }: { row: Row; selected: boolean; onOpen: () => void }): ReactNode {
  const { id, gone } = row;
  return (
    <a
      href={`/requests/${id}`}
      aria-current={selected || undefined}
      tabIndex={selected ? 0 : -1}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        onOpen();
      }}
      className={`block border-l-2 border-l-transparent py-2.5 pr-4 pl-3.5 -outline-offset-2 wrap-anywhere hover:bg-sunken md:aria-[current]:border-l-accent md:aria-[current]:bg-accent-soft ${gone ? "text-muted" : ""}`}
    >
      <Contents row={row} />
    </a>
  );
}
