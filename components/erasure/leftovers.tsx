import Link from "next/link";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { plural } from "@/components/ui/plural";
import type { Leftovers, NamedRequest } from "@/lib/model/types/erasure";

const REQUESTS_LISTED = 100;

export function LingeringBytes(): ReactNode {
  return <p>Another program is reading the database. The old bytes leave its files once that has finished.</p>;
}

/** Nothing, if there are none. */
export function RequestList({ requests, children }: { requests: NamedRequest[]; children: ReactNode }): ReactNode {
  if (requests.length === 0) return null;
  return (
    <div>
      <p>{children}</p>
      <ul className="max-h-36 overflow-y-auto">
        {requests.slice(0, REQUESTS_LISTED).map(({ id, agent, action }) => (
          <li key={id}>
            <Link href={`/requests/${id}`} prefetch={false} className="link inline-block py-1 font-mono text-code">
              <VisibleText text={action} />
            </Link>{" "}
            <span className="text-muted">
              by {agent}, …{id.slice(-6)}
            </span>
          </li>
        ))}
        {requests.length > REQUESTS_LISTED && <li>and {plural(requests.length - REQUESTS_LISTED, "other")}</li>}
      </ul>
    </div>
  );
}

export function hasLeftovers({ left, names, inPolicy }: Leftovers): boolean {
  return left.length > 0 || names.length > 0 || inPolicy;
}

/** Where the words of a search stay, and what to do about it. */
export function LeftoverList({ left, names, inPolicy }: Leftovers): ReactNode {
  return (
    <>
      <RequestList requests={left.filter(({ reason }) => reason === "executing")}>
        Still running. Erase again once the call has ended:
      </RequestList>
      <RequestList requests={left.filter(({ reason }) => reason === "unsettled")}>
        Not settled. Say first whether the call ran, then erase again:
      </RequestList>
      {names.length > 0 && (
        <p>
          The audit log keeps names for good, and these have the words: <VisibleText text={names.join(", ")} />
        </p>
      )}
      {inPolicy && <p>The policy has the words too. Its versions are never erased.</p>}
    </>
  );
}
