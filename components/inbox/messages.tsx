import { CircleCheck, CircleX, Inbox } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import type { NewAgent } from "@/components/agents/actions";
import { AgentKey } from "@/components/agents/agent-key";
import { AllowSimilar } from "@/components/grants/allow-similar";
import { LiveReview } from "@/components/request/live-review";
import type { Decided } from "@/components/request/use-decision";
import { useReview } from "@/components/request/use-review";
import { DECIDED, describeEnd } from "@/components/request/words";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import type { RequestView } from "@/lib/model/types/request";
import type { Filter } from "./use-queue";

export function nothingFor({ agent, action }: Filter): string {
  return agent || action ? "Nothing that waits matches these filters" : "Nothing is waiting for you";
}

/** Follows the request, so that the sentence goes once the others have decided. */
function StillWaits({ id }: { id: string }): ReactNode {
  const [live] = useState(() => new LiveReview(id));
  const status = useReview(live).review?.request.status ?? "pending_approval";
  return status === "pending_approval" && " It waits for others to approve it too.";
}

export function Confirmation({ decided }: { decided: Decided }): ReactNode {
  const { id, action, agent, decision, edited, waits, grantable } = decided;
  const [Icon, tone] = decision === "approve" ? [CircleCheck, "text-ok"] : [CircleX, "text-danger"];
  return (
    <div
      key={id}
      className="inline-flex flex-wrap items-center gap-x-3 gap-y-1 text-[0.8125rem] in-[.text-center]:justify-center"
    >
      <p className="text-muted wrap-anywhere">
        <Icon aria-hidden className={`mr-1.5 inline size-4 align-text-bottom ${tone}`} />
        {DECIDED[decision]}{" "}
        <Link href={`/requests/${id}`} prefetch={false} className="link">
          {action} from {agent}
        </Link>
        {edited && " with your edit"}.{waits && <StillWaits id={id} />}
      </p>
      {grantable && (
        // The confirmation is read out, but the dialog within it must not be at every change.
        <div aria-live="off">
          <AllowSimilar requestId={id} />
        </div>
      )}
    </div>
  );
}

/** For a request that ended while it was on screen. */
export function Overtaken({ request, onMoveOn }: { request: RequestView; onMoveOn: () => void }): ReactNode {
  return (
    <p className="flex flex-wrap items-center gap-x-3 gap-y-1 font-medium">
      No longer waiting. {describeEnd(request)}
      <Button size="sm" onClick={onMoveOn}>
        Move on
      </Button>
    </p>
  );
}

/** `agent` is one whose key was made on this page and may not have been copied yet. */
export function AllClear({ agent, children }: { agent: NewAgent | null; children: ReactNode }): ReactNode {
  return (
    <div className="mx-auto max-w-2xl px-4 pt-[12vh] pb-8">
      <EmptyState icon={Inbox} title="Nothing is waiting">
        Requests that need a person appear here as they arrive.
      </EmptyState>
      <div role="status" className="-mt-8 text-center">
        {children}
      </div>
      {agent && (
        <details className="card mt-8 px-4 py-3">
          <summary className="font-medium wrap-anywhere">The key of {agent.name}, until you leave this page</summary>
          <div className="mt-3">
            <AgentKey agent={agent} />
          </div>
        </details>
      )}
    </div>
  );
}
