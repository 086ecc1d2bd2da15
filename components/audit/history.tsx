import Link from "next/link";
import type { ReactNode } from "react";
import { EraseButton } from "@/components/erasure/erase-button";
import { unwrap } from "@/components/shared/answers";
import { DeadEnd } from "@/components/shell/dead-end";
import { buttonClass } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import type { UserActor } from "@/lib/model/types/identity";
import { holdpoint } from "@/lib/server/handle";
import { Downloads } from "./downloads";
import { EntryRow } from "./entry-row";

export async function History({ actor, id }: { actor: UserActor; id: string }): Promise<ReactNode> {
  const { operations } = holdpoint();
  const answer = await operations.getHistory(actor, { id });
  if (!answer.ok && answer.problem.status < 500) {
    return <DeadEnd title="No such request">No request has this id. Check that the link is complete.</DeadEnd>;
  }
  const entries = unwrap(answer);
  const review = actor.role === "admin" ? await operations.reviewRequest(actor, { id }) : null;

  return (
    <Page
      title="Request history"
      lead={
        <>
          All that happened to <code>{id}</code>, oldest first.
        </>
      }
      actions={
        <>
          <Link
            href={`/requests/${encodeURIComponent(id)}`}
            prefetch={false}
            className={buttonClass({ variant: "primary", size: "sm" })}
          >
            Open request
          </Link>
          <Downloads filter={{ request: id }} />
        </>
      }
    >
      <Rows label="Entries">
        {entries.map((entry) => (
          <EntryRow key={entry.seq} entry={entry} />
        ))}
      </Rows>
      {review?.ok && <EraseButton id={id} attempts={review.value.request.attempts} />}
    </Page>
  );
}
