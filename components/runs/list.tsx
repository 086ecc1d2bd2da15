import { ListTree } from "lucide-react";
import type { ReactNode } from "react";
import { unwrap } from "@/components/shared/answers";
import { withQuery } from "@/components/shared/inputs";
import { durationBetween } from "@/components/ui/duration";
import { EmptyState } from "@/components/ui/empty-state";
import { ProblemNotice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { Table, TableRow } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { UserActor } from "@/lib/model/types/identity";
import type { RunSummary } from "@/lib/model/types/run";
import { holdpoint } from "@/lib/server/handle";
import { AgentFilter } from "./agent-filter";
import { RunBadges } from "./badges";
import { RunLink } from "./run-link";

function Runs({ runs }: { runs: RunSummary[] }): ReactNode {
  if (runs.length === 0) {
    return (
      <div className="card">
        <EmptyState icon={ListTree} title="No runs yet">
          A run begins with an agent’s first request or step. Requests that name the same <code>run</code> belong to
          one.
        </EmptyState>
      </div>
    );
  }
  return (
    <Table label="Runs" subject="Run" figures={["Requests", "Steps", "Tokens", "Time"]}>
      {runs.map((summary) => {
        const { agent, run, usage, startedAt, updatedAt } = summary;
        return (
          <TableRow
            key={`${agent}/${run}`}
            figures={[usage.requests, usage.steps, usage.tokens || "unknown", durationBetween(startedAt, updatedAt)]}
          >
            <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
              <RunLink agent={agent} run={run} /> <RunBadges run={summary} />
            </span>{" "}
            <span className="mt-0.5 block text-[0.8125rem] text-muted">
              {agent} · started <Time at={startedAt} />
            </span>
          </TableRow>
        );
      })}
    </Table>
  );
}

interface RunListProps {
  actor: UserActor;
  agent: string | undefined;
  cursor: string | undefined;
}

export async function RunList({ actor, agent, cursor }: RunListProps): Promise<ReactNode> {
  const { operations } = holdpoint();
  const agents = unwrap(await operations.listAgentNames(actor));
  const answer = await operations.listRuns(actor, { agent, cursor });
  return (
    <Page
      title="Runs"
      lead="A run is one task of one agent. Requests that name no run share one for each hour."
      actions={<AgentFilter agent={agent} agents={agents} />}
    >
      {answer.ok ? (
        <div className="flex flex-col gap-3">
          <Runs runs={answer.value.items} />
          <PageLinks
            hrefAt={(at) => withQuery("/runs", { agent, cursor: at })}
            cursor={cursor}
            next={answer.value.next}
          />
        </div>
      ) : (
        <ProblemNotice problem={answer.problem} />
      )}
    </Page>
  );
}
