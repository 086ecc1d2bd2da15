import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AgentList } from "@/components/agents/agent-list";
import { NewAgentPanel } from "@/components/agents/new-agent-panel";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { Page } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { SearchForm } from "@/components/ui/search-form";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Agents" };

export default async function AgentsPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const [search, cursor] = [param(params, "q"), param(params, "cursor")];
  const hrefAt = (at?: string): string => withQuery("/agents", { q: search, cursor: at });
  const actor = await requireActor(hrefAt(cursor));
  const { items, next, total } = unwrap(await holdpoint().operations.findAgents(actor, { search, cursor }));

  return (
    <Page title="Agents" lead="An agent’s key submits requests and reads its own. It can never approve one.">
      {actor.role === "admin" && <NewAgentPanel />}
      {(search || total > items.length) && <SearchForm path="/agents" label="Part of a name" q={search} />}
      {search && items.length === 0 ? (
        <p className="card px-4 py-3 text-muted">No agent has that in its name.</p>
      ) : (
        <AgentList agents={items} viewer={actor.role} />
      )}
      <PageLinks {...{ hrefAt, cursor, next }} words={["First page", "Next page"]} />
    </Page>
  );
}
