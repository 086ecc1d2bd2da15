"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { ShortcutSwitch } from "@/components/request/shortcuts";
import { SessionNotices } from "@/components/session/notices";
import { Button } from "@/components/ui/button";
import type { UserActor } from "@/lib/model/types/identity";
import type { Overview } from "@/lib/model/types/request";
import { signOut } from "./actions";
import { Logo } from "./logo";
import { MENU_ROW, Navigation } from "./navigation";
import { PausedBanner } from "./paused-banner";
import { Pause } from "./stop-switch";
import { useOverview } from "./use-overview";

function Account({ actor, className }: { actor: UserActor; className: string }): ReactNode {
  return (
    <form action={signOut} className={`flex min-w-0 items-center gap-2 ${className}`}>
      <Link
        href="/account"
        prefetch={false}
        title="Your account"
        onClick={(event) => event.currentTarget.closest<HTMLElement>("[popover]")?.hidePopover()}
        className="min-w-0 text-xs text-muted hover:text-ink"
      >
        <span className="sr-only">Your account: </span>
        <span className="block truncate underline decoration-edge/60 underline-offset-2">{actor.email}</span>
        <span className="sr-only"> · </span>
        {actor.role}
      </Link>
      <Button type="submit" variant="quiet" size="sm" className="-mr-2">
        Sign out
      </Button>
    </form>
  );
}

export function Header({ actor, rendered }: { actor: UserActor; rendered: Overview }): ReactNode {
  const overview = useOverview(rendered, actor);
  return (
    <header className="@container shrink-0">
      <a href="#main" className="card fixed top-2 left-2 z-50 px-3 py-2 font-medium not-focus:-translate-y-20">
        Skip to content
      </a>
      <div className="grid grid-cols-[auto_1fr] items-center gap-x-4 border-b bg-surface px-4 @max-3xl:pt-1.5 @3xl:grid-cols-[auto_1fr_auto] @7xl:grid-cols-[auto_max-content_minmax(0,1fr)]">
        <Logo />
        <Navigation overview={overview} isAdmin={actor.role === "admin"}>
          <ShortcutSwitch className={MENU_ROW} />
          <Account actor={actor} className="justify-between py-1.5 pr-2.5 pl-3" />
        </Navigation>
        <div className="col-start-2 row-start-1 flex min-h-8 items-center justify-end gap-3 @3xl:col-start-3">
          {actor.role !== "auditor" && !overview.paused && <Pause />}
          <Account actor={actor} className="text-right @max-7xl:hidden" />
        </div>
      </div>
      <PausedBanner overview={overview} canResume={actor.role === "admin"} />
      <SessionNotices current={actor} />
    </header>
  );
}
