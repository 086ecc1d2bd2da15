"use client";

import { ChevronDown } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useId, useRef } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { Overview } from "@/lib/model/types/request";

interface Destination {
  href: string;
  label: string;
  count?: number;
  tone?: Tone;
}

/** How many entries the bar has. On a desktop it has them all. */
const ON_PHONE = 3;
const ON_TABLET = 5;

const TIERS = [
  { from: 0, to: ON_PHONE, inBar: "", inMenu: "hidden" },
  { from: ON_PHONE, to: ON_TABLET, inBar: "@max-3xl:hidden", inMenu: "@3xl:hidden" },
  { from: ON_TABLET, to: undefined, inBar: "@max-7xl:hidden", inMenu: "" },
];

const MENUS = [
  { from: ON_PHONE, at: "@3xl:hidden" },
  { from: ON_TABLET, at: "@max-3xl:hidden" },
];

const TAB =
  "flex h-11 items-center gap-1.5 border-b-2 border-transparent font-medium text-muted -outline-offset-2 hover:text-ink @3xl:h-12";

export const MENU_ROW = "min-h-11 rounded-md px-3 hover:bg-sunken";

function Count({ count, tone }: Pick<Destination, "count" | "tone">): ReactNode {
  return count ? <Badge tone={tone}>{count > 999 ? "999+" : count}</Badge> : null;
}

/** What a closed menu must not hide: its counts, and that it has the current page. */
function Gist({ entries, current }: { entries: Destination[]; current: string }): ReactNode {
  return (
    <>
      <Count count={entries.reduce((sum, { count = 0 }) => sum + count, 0)} tone="danger" />
      {entries.some(({ href }) => href === current) && (
        <span className="absolute inset-x-0 -bottom-0.5 border-b-2 border-accent" />
      )}
    </>
  );
}

interface NavigationProps {
  overview: Overview;
  isAdmin: boolean;
  /** The foot of the menu. */
  children: ReactNode;
}

export function Navigation({ overview, isAdmin, children }: NavigationProps): ReactNode {
  const menuId = useId();
  const menu = useRef<HTMLDivElement>(null);
  const pathname = usePathname();
  const current = pathname.startsWith("/requests/") ? "/" : `/${pathname.split("/")[1]}`;
  const destinations: Destination[] = [
    { href: "/", label: "Inbox", count: overview.pending, tone: "accent" },
    { href: "/attention", label: "Attention", count: overview.attention, tone: "danger" },
    { href: "/runs", label: "Runs" },
    { href: "/jobs", label: "Jobs", count: overview.troubledJobs, tone: "danger" },
    { href: "/usage", label: "Usage" },
    { href: "/audit", label: "Audit" },
    { href: "/grants", label: "Grants" },
    { href: "/policy", label: "Policy" },
    { href: "/agents", label: "Agents" },
    { href: "/channels", label: "Channels", count: overview.brokenChannels, tone: "danger" },
    ...(isAdmin ? [{ href: "/people", label: "People" }] : []),
  ];

  const links = (place: "inBar" | "inMenu", look: string): ReactNode =>
    TIERS.flatMap((tier) =>
      destinations.slice(tier.from, tier.to).map(({ href, label, count, tone }) => (
        <li key={href} className={tier[place]}>
          <Link
            href={href}
            prefetch={false}
            aria-current={href === current ? "page" : undefined}
            onClick={() => menu.current?.hidePopover()}
            className={look}
          >
            {label} <Count count={count} tone={tone} />
          </Link>
        </li>
      )),
    );

  return (
    <nav aria-label="Main" className="col-span-2 -mb-px @3xl:col-span-1">
      <ul className="flex flex-wrap gap-x-3 @min-[25rem]:gap-x-5 @7xl:flex-nowrap @7xl:gap-x-4">
        {links("inBar", `${TAB} aria-[current]:border-accent aria-[current]:text-ink`)}
        <li className="ml-auto @7xl:hidden">
          <button type="button" popoverTarget={menuId} className={`${TAB} relative`}>
            More{" "}
            {MENUS.map(({ from, at }) => (
              <span key={from} className={`contents ${at}`}>
                <Gist entries={destinations.slice(from)} current={current} />
              </span>
            ))}
            <ChevronDown aria-hidden className="-ml-0.5 size-4" />
          </button>
          <div
            ref={menu}
            id={menuId}
            popover="auto"
            className="card top-22 right-2 bottom-auto left-auto max-h-[calc(100dvh-6rem)] w-72 p-1.5 text-ink shadow-xl @3xl:top-13"
          >
            <ul className="mb-1.5 border-b pb-1.5">
              {links(
                "inMenu",
                `${MENU_ROW} flex items-center justify-between font-medium -outline-offset-2 aria-[current]:bg-accent-soft aria-[current]:text-accent`,
              )}
            </ul>
            {children}
          </div>
        </li>
      </ul>
    </nav>
  );
}
