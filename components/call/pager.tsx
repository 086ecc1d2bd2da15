"use client";

import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { intoParts } from "./parts";

interface ShortenedProps {
  /** `UnseenNotice` watches these two: whether something has never been drawn, and which part is drawn now. */
  unseen?: boolean;
  part?: number;
  children: ReactNode;
}

/** Says that something is not shown in full, beside the controls that show the rest. */
export function Shortened({ unseen = false, part, children }: ShortenedProps): ReactNode {
  return (
    <span
      data-unseen={unseen || undefined}
      data-part={part}
      dir="ltr"
      className="my-1.5 flex flex-wrap items-center gap-x-2 gap-y-1 rounded-md border border-warn/25 bg-warn-soft px-2.5 py-1 indent-0 font-sans text-[0.8125rem] font-normal whitespace-normal text-ink"
    >
      {children}
    </span>
  );
}

export function Pager({ at, count, onTurn }: { at: number; count: number; onTurn: (to: number) => void }): ReactNode {
  const [visited, setVisited] = useState([at]);
  if (!visited.includes(at)) setVisited([...visited, at]);
  if (count < 2) return null;
  const turns = { Previous: Math.max(at - 1, 0), Next: Math.min(at + 1, count - 1), Last: count - 1 };
  return (
    <Shortened unseen={visited.length < count} part={at}>
      <label className="grow">
        Too long to show at once. This is part{" "}
        <input
          type="number"
          min={1}
          max={count}
          value={at + 1}
          onFocus={(event) => event.target.select()}
          onChange={(event) => onTurn(Math.min(Math.max(Math.trunc(event.target.valueAsNumber) || 1, 1), count) - 1)}
          className="h-8 w-18 rounded-md border border-edge bg-surface px-1.5"
        />{" "}
        of {count.toLocaleString("en")}.
      </label>
      {Object.entries(turns).map(([name, to]) => (
        <Button key={name} size="sm" aria-label={`${name} part`} busy={to === at} onClick={() => onTurn(to)}>
          {name}
        </Button>
      ))}
    </Shortened>
  );
}

interface PagedProps<Row> {
  rows: Row[];
  weigh: (row: Row) => number;
  /** `first` is the place of the part's first row among all rows. */
  children: (part: Row[], first: number) => ReactNode;
}

/** Any number of rows, one part at a time. */
export function Paged<Row>({ rows, weigh, children }: PagedProps<Row>): ReactNode {
  const parts = useMemo(() => intoParts(rows, weigh), [rows, weigh]);
  const [at, setAt] = useState(0);
  const first = parts.slice(0, at).reduce((sum, part) => sum + part.length, 0);
  return (
    <>
      <Pager at={at} count={parts.length} onTurn={setAt} />
      {children(parts[at] ?? [], first)}
      {at < parts.length - 1 && <Shortened>This goes on in the next part.</Shortened>}
    </>
  );
}
