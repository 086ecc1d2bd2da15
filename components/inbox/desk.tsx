"use client";

import { ArrowLeft } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import type { NewAgent } from "@/components/agents/actions";
import type { SampleAgent } from "@/components/agents/sample-request";
import { Detail } from "@/components/request/detail";
import { Pane } from "@/components/request/pane";
import { useShortcuts } from "@/components/request/shortcuts";
import { type Decided, useDecision } from "@/components/request/use-decision";
import { useKeptFocus } from "@/components/request/use-kept-focus";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import type { Role } from "@/lib/model/types/identity";
import type { Inbox, Review } from "@/lib/model/types/request";
import { List } from "./list";
import { AllClear, Confirmation, nothingFor, Overtaken } from "./messages";
import { neighbour } from "./rows";
import { useAddress, useFilter } from "./use-address";
import { useNearby } from "./use-nearby";
import { useQueue } from "./use-queue";
import { WalkThrough } from "./walk-through";

/** Typing a note does not draw the request again. */
const StillDetail = memo(Detail);

interface DeskProps {
  first: { inbox: Inbox; id?: string; review: Review | null };
  viewer: Role;
  hasDecisions: boolean;
  /** For the first-run steps: an agent that exists already. */
  earlierAgent: SampleAgent | null;
}

export function InboxDesk({ first, viewer, hasDecisions, earlierAgent }: DeskProps): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLOListElement>(null);
  const scroller = useRef<HTMLElement>(null);
  const [decided, setDecided] = useState<Decided | null>(null);
  const [agent, setAgent] = useState<NewAgent | null>(null);

  // A finger gives no notice before it lands, so on a touch screen a visible list is always in use.
  const isInUse = (): boolean =>
    Boolean(list.current?.offsetParent && (list.current.matches(":hover") || matchMedia("(hover: none)").matches));
  const filter = useFilter();
  const queue = useQueue(first, filter, isInUse);
  const { rows, selected } = queue;
  const address = useAddress(selected);
  const live = useNearby(rows, selected, first.review);
  const decider = useDecision((done) => {
    setDecided(done);
    queue.finish(done.id);
  });

  const selectedRow = (): HTMLElement | null => list.current?.querySelector("[aria-current]") ?? null;
  useKeptFocus(root, () => [scroller.current, selectedRow(), root.current].find((at) => at?.offsetParent) ?? null);
  useEffect(() => {
    const row = selected ? list.current?.querySelector<HTMLElement>("[aria-current]") : null;
    row?.scrollIntoView({ block: "nearest" });
    if (list.current?.contains(document.activeElement)) row?.focus();
  }, [selected]);

  function move(step: 1 | -1): void {
    const row = neighbour(rows, selected, step);
    if (row) queue.dispatch({ type: "selected", id: row.id, inUse: isInUse() });
    // So that the arrows and Space scroll the request.
    if (document.activeElement === document.body) scroller.current?.focus();
  }
  useShortcuts({ j: () => move(1), k: () => move(-1) });

  function open(id: string): void {
    queue.dispatch({ type: "selected", id, inUse: true });
    if (!scroller.current?.offsetParent) address.open(id);
  }

  function moveOn(id: string): void {
    decider.controls.close(id);
    queue.finish(id);
  }

  const confirmation = decided && <Confirmation decided={decided} />;
  function message(review: Review | null): ReactNode {
    const ended = review && review.request.status !== "pending_approval" && review.request;
    return (
      <>
        {confirmation}
        {ended && <Overtaken request={ended} onMoveOn={() => moveOn(ended.id)} />}
      </>
    );
  }

  const empty = rows.length === 0 && !filter.agent && !filter.action && !filter.mine;
  const beginner = viewer === "admin" && !hasDecisions && !decided;
  const opened = address.opened && live;

  return (
    <div ref={root} tabIndex={-1} className={`h-full outline-none ${empty ? "" : "flex"}`}>
      <h1 className="sr-only">Inbox</h1>
      {empty && beginner && <WalkThrough agent={agent ?? earlierAgent} onAdded={setAgent} />}
      {empty && !beginner && <AllClear agent={agent}>{confirmation}</AllClear>}
      {!empty && (
        <>
          <div
            className={`flex w-full shrink-0 flex-col bg-surface md:w-72 md:border-r lg:w-80 ${opened ? "max-md:hidden" : ""}`}
          >
            <List
              {...{ queue, filter, list }}
              decides={viewer !== "auditor"}
              onFilter={address.setFilter}
              onOpen={open}
              onMove={move}
            />
          </div>
          <div className={`flex min-w-0 flex-1 flex-col ${opened ? "" : "max-md:hidden"}`}>
            <div className="border-b bg-surface px-1.5 py-0.5 md:hidden">
              <Button variant="quiet" size="sm" onClick={address.close}>
                <ArrowLeft aria-hidden /> Back to the list
              </Button>
            </div>
            {live ? (
              <Pane
                {...{ live, decider, scroller, message }}
                // On a phone the buttons appear where the row was tapped.
                unasked={queue.unasked || address.opened}
                hasBar={() => viewer !== "auditor"}
              >
                {(review, edit) => <StillDetail review={review} {...edit} />}
              </Pane>
            ) : (
              <EmptyState title={nothingFor(filter)}>{confirmation}</EmptyState>
            )}
          </div>
        </>
      )}
    </div>
  );
}
