import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { plural } from "@/components/ui/plural";
import { StatusBadge } from "@/components/ui/status-badge";
import { Terms } from "@/components/ui/terms";
import { Time } from "@/components/ui/time";
import type { UserActor } from "@/lib/model/types/identity";
import type { AttentionGroup } from "@/lib/model/types/request";
import { explain } from "./causes";
import { RetryAll } from "./controls";
import { Item } from "./item";

interface GroupProps {
  group: AttentionGroup;
  actor: UserActor;
  /** The id of the request that is unfolded. */
  open: string | undefined;
}

export function Group({ group, actor, open }: GroupProps): ReactNode {
  const { connector, status, fault, detail, count, upTo, lastEntry, lastAt, items } = group;
  const { title, advice } = explain(group);
  const heading = `${connector ?? "Run by the agent"}: ${title}`;

  return (
    <div className="card">
      <div className="grid items-start gap-x-4 gap-y-3 p-4 sm:grid-cols-[1fr_auto]">
        <div className="min-w-0">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <h2 className="text-base font-semibold wrap-anywhere">{heading}</h2>
            <StatusBadge status={status} />
          </div>
          <p className="mt-1 text-[0.8125rem] text-muted">
            {plural(count, "request")}, {count > 1 && "the latest "}
            <Time at={lastAt} />
          </p>
        </div>
        <Terms>
          {detail && (
            <>
              <dt>Latest fault</dt>
              <dd>
                <VisibleText text={detail} />
              </dd>
            </>
          )}
          <dt>What to do</dt>
          <dd>{advice}</dd>
        </Terms>
        {status === "failed" && connector !== null && actor.role !== "auditor" && (
          <div className="sm:col-start-2 sm:row-start-1">
            <RetryAll connector={connector} fault={fault} upTo={upTo} count={count} lastEntry={lastEntry} />
          </div>
        )}
      </div>
      <ul aria-label={heading} className="divide-y border-t">
        {items.map((item) => (
          <Item key={item.id} item={item} actor={actor} isOpen={item.id === open} />
        ))}
      </ul>
      {count > items.length && (
        <p className="border-t px-4 py-2.5 text-[0.8125rem] text-muted">
          These are the oldest {items.length} of {count}. The others move up as these are settled.
        </p>
      )}
    </div>
  );
}
