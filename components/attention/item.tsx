import { ChevronRight } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Attempts } from "@/components/request/attempts";
import { Summary } from "@/components/request/summary";
import { unwrap } from "@/components/shared/answers";
import { withQuery } from "@/components/shared/inputs";
import { Time } from "@/components/ui/time";
import type { UserActor } from "@/lib/model/types/identity";
import type { RequestSummary } from "@/lib/model/types/request";
import { holdpoint } from "@/lib/server/handle";
import { Settle } from "./controls";

/** Loaded only for the unfolded request, since its attempts may be megabytes long. */
async function Details({ actor, id }: { actor: UserActor; id: string }): Promise<ReactNode> {
  const { request, attempts, can } = unwrap(await holdpoint().operations.reviewRequest(actor, { id }));
  return (
    <div className="flex flex-col gap-4 px-4 pt-1 pb-4 sm:pl-10">
      {attempts.length > 0 ? <Attempts attempts={attempts} /> : <p className="text-muted">No attempt is on record.</p>}
      {can.resolve.length > 0 && (
        <Settle
          id={id}
          action={request.action}
          status={request.status}
          attempts={request.attempts}
          resolutions={can.resolve}
        />
      )}
      <p className="flex gap-4">
        <Link href={`/requests/${id}`} prefetch={false} className="link">
          Open request
        </Link>
        <Link href={withQuery("/audit", { request: id })} prefetch={false} className="link">
          History
        </Link>
      </p>
    </div>
  );
}

export function Item({ item, actor, isOpen }: { item: RequestSummary; actor: UserActor; isOpen: boolean }): ReactNode {
  const { id, action, agent, payloadStart, createdAt } = item;
  return (
    <li>
      <Link
        href={withQuery("/attention", { open: isOpen ? undefined : id })}
        prefetch={false}
        scroll={false}
        replace
        aria-expanded={isOpen}
        className="flex gap-2 px-4 py-2.5 -outline-offset-2 wrap-anywhere hover:bg-sunken/60"
      >
        <ChevronRight aria-hidden className={`mt-0.5 size-4 shrink-0 text-muted ${isOpen ? "rotate-90" : ""}`} />
        <span className="min-w-0 flex-1">
          <span className="flex flex-wrap items-baseline gap-x-3">
            <code className="font-semibold">{action}</code> <span className="text-muted">{agent}</span>{" "}
            <Time at={createdAt} className="ml-auto text-xs text-muted" />
          </span>{" "}
          <Summary action={action} payloadStart={payloadStart} />
        </span>
      </Link>
      {isOpen && <Details actor={actor} id={id} />}
    </li>
  );
}
