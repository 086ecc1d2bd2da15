import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AgentList } from "@/components/agents/agent-list";
import { NewAgentPanel } from "@/components/agents/new-agent-panel";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { Page } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Agents" };

export default async function AgentsPage(): Promise<ReactNode> {
  const actor = await requireActor("/agents");
  const agents = unwrap(await holdpoint().operations.listAgents(actor));

  return (
    <Page title="Agents" lead="An agent’s key submits requests and reads its own. It can never approve one.">
      {actor.role === "admin" && <NewAgentPanel />}
      <AgentList agents={agents} viewer={actor.role} />
    </Page>
  );
}
