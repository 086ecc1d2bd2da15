import { CirclePause } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Overview } from "@/lib/model/types/request";
import { Unpause } from "./stop-switch";

/** The banner never scrolls away, so it must stay low. */
const NAMED_AGENTS = 3;

const listFormat = new Intl.ListFormat("en-GB");

function Band({ controls, children }: { controls: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 border-b bg-warn-soft px-4 py-2">
      <CirclePause aria-hidden className="size-4 shrink-0 text-warn max-sm:hidden" />
      <p role="status" className="grow basis-52 wrap-anywhere">
        {children}
      </p>
      {controls}
    </div>
  );
}

export function PausedBanner({ overview, canResume }: { overview: Overview; canResume: boolean }): ReactNode {
  const { paused, pauseEntry, pausedAgents } = overview;
  const named = pausedAgents.slice(0, NAMED_AGENTS);
  const names = named.map(({ name }) => name);
  const others = pausedAgents.length - named.length;
  const several = named.length > 1;
  return (
    <>
      {paused && (
        <Band controls={canResume && <Unpause pauseEntry={pauseEntry} />}>
          <strong className="font-semibold">Holdpoint is paused.</strong> Nothing starts and new requests are blocked
          until an admin resumes.
        </Band>
      )}
      {named.length > 0 && (
        <Band
          controls={
            canResume &&
            named.map(({ name, pauseEntry }) => (
              <Unpause key={name} agent={name} pauseEntry={pauseEntry} named={several} />
            ))
          }
        >
          <strong className="font-semibold">
            {listFormat.format(others > 0 ? [...names, `${others} more`] : names)} {several ? "are" : "is"} paused
            {paused && " separately"}.
          </strong>{" "}
          {!paused && `${several ? "Their" : "Its"} requests are blocked until an admin resumes. `}
          {others > 0 && (
            <Link href="/agents" prefetch={false} className="link">
              See all agents
            </Link>
          )}
        </Band>
      )}
    </>
  );
}
