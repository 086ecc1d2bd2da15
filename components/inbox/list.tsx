import type { KeyboardEvent, ReactNode, RefObject } from "react";
import { Key, ShortcutSwitch, useShortcutsOn } from "@/components/request/shortcuts";
import { Button } from "@/components/ui/button";
import { Filters, Whose } from "./filters";
import { Folds, Groups } from "./groups";
import { nothingFor } from "./messages";
import { RowLink } from "./row-link";
import { MAX_ROWS } from "./rows";
import type { Filter, LiveQueue } from "./use-queue";

interface ListProps {
  queue: LiveQueue;
  filter: Filter;
  decides: boolean;
  list: RefObject<HTMLOListElement | null>;
  onFilter: (filter: Filter) => void;
  onOpen: (id: string) => void;
  onMove: (step: 1 | -1) => void;
}

/** Its head keeps its height and its scroll bar its room, so that nothing that happens live moves a row. */
export function List({ queue, filter, decides, list, onFilter, onOpen, onMove }: ListProps): ReactNode {
  const { inbox, rows, selected, fault } = queue;
  const keysOn = useShortcutsOn();

  function onArrow(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    onMove(event.key === "ArrowDown" ? 1 : -1);
  }

  return (
    <>
      <div className="border-b px-4 py-3">
        <p className="mb-2.5 flex items-baseline justify-between">
          <span aria-hidden className="text-base font-semibold">
            Inbox
          </span>
          <span className="text-xs text-muted tabular-nums">
            {inbox.total.toLocaleString("en")} waiting, oldest first
          </span>
        </p>
        {decides && <Whose inbox={inbox} filter={filter} onChange={onFilter} />}
        <Filters inbox={inbox} filter={filter} onChange={onFilter} />
      </div>
      <ol
        ref={list}
        aria-label="Waiting requests"
        onKeyDown={onArrow}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && queue.dispatch({ type: "released" })}
        className="relative min-h-0 flex-1 overflow-y-scroll [scrollbar-width:thin]"
      >
        {rows.map((row) => (
          <li key={row.id} className="border-b">
            <RowLink row={row} selected={row.id === selected} onOpen={() => onOpen(row.id)} />
          </li>
        ))}
        {rows.length === 0 && <li className="p-4 text-muted md:hidden">{nothingFor(filter)}.</li>}
        <Folds folds={inbox.folds} onUnfold={(fold) => onFilter({ ...filter, ...fold })} />
      </ol>
      <Groups groups={inbox.groups} mine={filter.mine} />
      <div
        className={`flex min-h-11 items-center gap-3 border-t pr-1.5 pl-4 text-xs text-muted ${fault || inbox.more ? "" : "max-md:hidden"}`}
      >
        {fault && <p className="py-1 text-danger">{fault}</p>}
        <ShortcutSwitch className="min-h-8 max-md:hidden" />
        {keysOn && !fault && !inbox.more && (
          <p className="max-md:hidden">
            <Key name="j" /> <span className="sr-only">Key j:</span> next <Key name="k" className="ml-2" />{" "}
            <span className="sr-only">Key k:</span> previous
          </p>
        )}
        {inbox.more && inbox.items.length >= MAX_ROWS && <p className="ml-auto pr-2.5">Filter to see more.</p>}
        {inbox.more && inbox.items.length < MAX_ROWS && (
          <Button size="sm" className="ml-auto" onClick={queue.showMore}>
            Show more
          </Button>
        )}
      </div>
    </>
  );
}
