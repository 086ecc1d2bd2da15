"use client";

import { Bot } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Facts, Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { useOutcome } from "@/components/ui/use-outcome";
import type { AgentView, Role } from "@/lib/model/types/identity";
import { revokeAgent } from "./actions";
import { AgentBadges, AgentSwitch, Scope } from "./standing";

function AgentFacts({ agent }: { agent: AgentView }): ReactNode {
  const { state, prefix, expiresAt, scope, when, lastRequestAt, createdAt } = agent;
  return (
    <>
      {(scope.length > 0 || when) && (
        <Facts>
          <Scope agent={agent} />
        </Facts>
      )}
      <Facts>
        <code className="text-xs">{prefix}…</code>
        {expiresAt && state !== "revoked" && (
          <span>
            {state === "expired" ? "Expired" : "Expires"} <Time at={expiresAt} />
          </span>
        )}
        <span>
          {lastRequestAt ? "Last request " : "No request yet"}
          {lastRequestAt && <Time at={lastRequestAt} />}
        </span>
        <span>
          Added <Time at={createdAt} />
        </span>
      </Facts>
    </>
  );
}

export function AgentList({ agents, viewer }: { agents: AgentView[]; viewer: Role }): ReactNode {
  const isAdmin = viewer === "admin";
  const [revoked, setRevoked] = useOutcome<{ name: string; ended: number }>(({ name }) =>
    agents.some((agent) => agent.name === name && agent.state === "revoked"),
  );
  if (agents.length === 0) {
    return (
      <div className="card">
        <EmptyState icon={Bot} title="No agents yet">
          {isAdmin ? "Add one above to get its key and a first request to try." : "An admin can add one."}
        </EmptyState>
      </div>
    );
  }

  return (
    <>
      {revoked && (
        <Notice tone="ok" role="status">
          The key of {revoked.name} no longer works.
          {revoked.ended > 0 && ` ${plural(revoked.ended, "open request")} ended with it.`}
        </Notice>
      )}
      <Rows label="Agents">
        {agents.map((agent) => (
          <Row
            key={agent.name}
            title={
              <Link href={`/agents/${agent.name}`} prefetch={false} className="link">
                {agent.name}
              </Link>
            }
            badge={<AgentBadges agent={agent} />}
            facts={<AgentFacts agent={agent} />}
          >
            <Link
              href={withQuery("/audit", { agent: agent.name })}
              prefetch={false}
              aria-label={`Activity of ${agent.name}`}
              className={buttonClass({ size: "sm" })}
            >
              Activity
            </Link>
            <AgentSwitch agent={agent} viewer={viewer} />
            {isAdmin && agent.state !== "revoked" && (
              <Confirm
                verb="Revoke"
                subject={agent.name}
                shown={{ prefix: agent.prefix }}
                run={(account, shown) => revokeAgent(account, { name: agent.name, shown })}
                onDone={setRevoked}
              >
                Its key stops working at once, and its requests that have not started will not run. This cannot be
                undone.
              </Confirm>
            )}
          </Row>
        ))}
      </Rows>
    </>
  );
}
