import { ChevronRight, Layers } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import type { Inbox } from "@/lib/model/types/request";
import type { Filter } from "./use-queue";

/** What the list leaves out. These are its last items, where one that appears moves no row. */
export function Folds({ folds, onUnfold }: { folds: Inbox["folds"]; onUnfold: (filter: Filter) => void }): ReactNode {
  return folds.map(({ agent, action, after, pending }) => (
    <li key={after} className="flex items-center gap-2 border-b py-1.5 pr-1.5 pl-4 text-[0.8125rem] text-muted">
      <span className="min-w-0 flex-1 wrap-anywhere">
        And {pending.toLocaleString("en")} more <code>{action}</code> by {agent}
      </span>
      <Button size="sm" aria-label={`List all ${action} by ${agent}`} onClick={() => onUnfold({ agent, action })}>
        List all
      </Button>
    </li>
  ));
}

/** Stands below the list, where a group that forms moves no row. */
export function Groups({ groups, mine }: { groups: Inbox["groups"]; mine: string | undefined }): ReactNode {
  if (groups.length === 0) return null;
  return (
    <section aria-label="Similar requests" className="border-t bg-canvas">
      <p className="flex items-center gap-1.5 px-4 pt-2.5 pb-1 text-xs font-semibold text-muted">
        <Layers aria-hidden className="size-3.5" /> Similar requests, to decide together
      </p>
      <ul className="max-h-[min(10rem,22dvh)] overflow-y-auto pb-1 [scrollbar-width:thin]">
        {groups.map(({ agent, action, pending }) => (
          <li key={`${agent} ${action}`}>
            <Link
              href={withQuery("/requests/similar", { agent, action, mine })}
              prefetch={false}
              className="flex min-h-10 items-center gap-2 py-1 pr-3 pl-4 -outline-offset-2 hover:bg-sunken"
            >
              <span className="min-w-7 shrink-0 rounded-sm bg-accent-soft px-1.5 py-0.5 text-center text-xs font-semibold text-accent tabular-nums">
                {pending.toLocaleString("en")}
              </span>{" "}
              <span className="min-w-0 flex-1 wrap-anywhere">
                <code className="font-semibold">{action}</code>{" "}
                <span className="inline-block text-xs text-muted">by {agent}</span>
              </span>
              <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
