import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { EraseHits } from "@/components/erasure/erase-hits";
import { unwrap } from "@/components/shared/answers";
import { withQuery } from "@/components/shared/inputs";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { plural } from "@/components/ui/plural";
import { Rows } from "@/components/ui/rows";
import type { AuditPage } from "@/lib/model/types/audit";
import type { UserActor } from "@/lib/model/types/identity";
import { holdpoint } from "@/lib/server/handle";
import { Downloads } from "./downloads";
import { EntryRow } from "./entry-row";
import type { Filter } from "./filter";
import { FilterForm } from "./filter-form";
import { Verify } from "./verify";

const PAGE_SIZE = 50;

interface Place {
  filter: Filter;
  cursor: string | undefined;
}

function Entries({ page, filter, cursor }: Place & { page: AuditPage }): ReactNode {
  return (
    <>
      {Boolean(page.unsearched) && (
        <Notice tone="warn" role="status" title="The search index is still catching up">
          At the end of the log, {plural(page.unsearched ?? 0, "entry", "entries")} could not be searched yet. Search
          again in a while, or download the results, which waits for the index.
        </Notice>
      )}
      {page.items.length > 0 ? (
        <Rows label="Entries">
          {page.items.map((entry) => (
            <EntryRow
              key={entry.seq}
              entry={entry}
              linked
              payloadStart={page.earlierPayloadStarts?.[entry.seq] ?? page.payloadStarts?.[entry.request ?? ""]}
              match={page.matches?.[entry.seq]}
            />
          ))}
        </Rows>
      ) : (
        <div className="card">
          <EmptyState icon={ScrollText} title="No entry matches">
            {filter.q
              ? "Every word must be there whole, and in the same place, such as one payload or one result. Try fewer words, or clear a filter."
              : "Widen the dates or clear a filter. An action must be given by its full name."}
          </EmptyState>
        </div>
      )}
      <PageLinks hrefAt={(at) => withQuery("/audit", { ...filter, cursor: at })} cursor={cursor} next={page.next} />
    </>
  );
}

export async function Log({ actor, filter, cursor }: Place & { actor: UserActor }): Promise<ReactNode> {
  const { operations } = holdpoint();
  const agents = unwrap(await operations.listAgentNames(actor));
  const answer = await operations.listAudit(actor, { ...filter, cursor, limit: PAGE_SIZE });

  return (
    <Page
      title="Audit log"
      lead="Every request, decision and change. An action’s name opens its history; downloads follow the filters."
    >
      <FilterForm filter={filter} agents={agents} />
      {answer.ok ? (
        <div className="flex flex-col gap-3">
          <Verify>
            <Downloads filter={filter} />
          </Verify>
          {actor.role === "admin" && filter.q && (
            <EraseHits
              key={JSON.stringify(filter)}
              filter={filter}
              hasHits={answer.value.items.length > 0 || Boolean(answer.value.unsearched)}
            />
          )}
          <Entries page={answer.value} filter={filter} cursor={cursor} />
        </div>
      ) : (
        <ProblemNotice problem={answer.problem} />
      )}
    </Page>
  );
}
