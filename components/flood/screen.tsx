"use client";

import { ArrowLeft } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { Filter } from "@/components/inbox/use-queue";
import { type Fetched, fetchLatest } from "@/components/request/fetch-latest";
import { Scroller } from "@/components/request/scroller";
import { useKeptFocus } from "@/components/request/use-kept-focus";
import { withQuery } from "@/components/shared/inputs";
import { Button, buttonClass } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { Group } from "@/lib/model/types/decision";
import { FloodBar } from "./bar";
import { FieldList } from "./field-list";
import { withoutEchoes } from "./fields";
import { Members } from "./members";
import { membersOf } from "./oddities";
import { usePicks } from "./use-picks";

interface FloodProps {
  group: Group;
  decides: boolean;
  back: ReactNode;
  /** Fetches the group anew, from its start or from a cursor. */
  onLoad: (cursor?: string) => void;
}

function Heading({ group, onLoad }: Pick<FloodProps, "group" | "onLoad">): ReactNode {
  const { agent, action, description, total, items, next } = group;
  return (
    <div className="flex flex-wrap items-end gap-x-4 gap-y-2 wrap-anywhere">
      <div className="grow basis-72">
        <h1 className="text-base font-semibold tracking-tight sm:text-lg">
          <span className="font-mono">{action}</span> by {agent}
        </h1>
        {description && <p>{description}</p>}
        <p className="mt-0.5 text-[0.8125rem] text-muted">
          {items.length < total && `${items.length} of `}
          {plural(total, "request")}, oldest first. Any that arrive from now on are not included.
        </p>
      </div>
      <div className="flex gap-2">
        <Button size="sm" onClick={() => onLoad()}>
          Show what waits now
        </Button>
        {next && (
          <Button size="sm" onClick={() => onLoad(next)}>
            Next page
          </Button>
        )}
      </div>
    </div>
  );
}

/** The group as it was fetched. It is never updated live: what arrives later must not be among what is picked. */
function Flood({ group, decides, back, onLoad }: FloodProps): ReactNode {
  const { items } = group;
  const scroller = useRef<HTMLElement>(null);
  const members = useMemo(() => membersOf(group), [group]);
  const shared = useMemo(() => withoutEchoes(group.shared), [group]);
  const picks = usePicks(items);
  const odd = members.filter(({ oddities }) => oddities.length > 0);

  return (
    <>
      <Scroller ref={scroller} label="Similar requests">
        <div className="mx-auto flex max-w-5xl flex-col gap-4 px-4 pt-2 pb-5 sm:px-6">
          <div>
            {back}
            <Heading group={group} onLoad={onLoad} />
          </div>
          {items.length === 0 && <EmptyState title="None of these is waiting" />}
          {shared.length > 0 && (
            <section aria-label="What all share" data-call className="card min-w-0 shadow-xs">
              <h2 className="border-b px-3 py-2.5 font-semibold sm:px-4">What all share</h2>
              <div className="px-3 py-3 sm:px-4">
                <FieldList fields={shared} />
              </div>
            </section>
          )}
          <Members
            odd
            title="These stand out"
            lead="They are flagged or unlike the rest, and are picked apart from it."
            which="that stand out"
            members={odd}
            {...{ picks, decides }}
          />
          <Members
            title={odd.length > 0 ? "What differs in the rest" : "What differs"}
            lead="Each request is what all share, and the fields shown with it."
            which={odd.length > 0 ? "of the rest" : "of these"}
            members={members.filter(({ oddities }) => oddities.length === 0)}
            {...{ picks, decides }}
          />
        </div>
      </Scroller>
      {decides && items.length > 0 && <FloodBar {...{ members, picks, scroller }} />}
    </>
  );
}

export function FloodScreen({ filter, decides }: { filter: Filter; decides: boolean }): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  useKeptFocus(root, () => root.current);
  const [asked, setAsked] = useState({ path: withQuery("/inbox/group", { ...filter }) });
  const [fetched, setFetched] = useState<Fetched<Group> | null>(null);
  useEffect(() => void fetchLatest<Group>(asked.path).then(setFetched), [asked]);

  function load(cursor?: string): void {
    setFetched(null);
    setAsked({ path: withQuery("/inbox/group", { ...filter, cursor }) });
  }

  const back = (
    <Link
      href={withQuery("/", { mine: filter.mine })}
      prefetch={false}
      className={buttonClass({ variant: "quiet", size: "sm", className: "mb-1 -ml-2.5" })}
    >
      <ArrowLeft aria-hidden /> Back to the inbox
    </Link>
  );
  return (
    <div ref={root} tabIndex={-1} className="flex h-full flex-col outline-none">
      {fetched?.kind === "new" ? (
        <Flood group={fetched.value} onLoad={load} {...{ decides, back }} />
      ) : (
        <div className="mx-auto w-full max-w-5xl px-4 pt-2 sm:px-6">
          {back}
          <h1 className="sr-only">Similar requests</h1>
          {fetched?.kind === "failed" ? (
            <ProblemNotice problem={fetched} />
          ) : (
            <p className="text-muted">Loading the requests…</p>
          )}
        </div>
      )}
    </div>
  );
}
