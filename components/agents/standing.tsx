import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { Pause, Unpause } from "@/components/shell/stop-switch";
import { Badge } from "@/components/ui/badge";
import type { AgentView, Role } from "@/lib/model/types/identity";

export function AgentBadges({ agent: { state, dryRun, pending } }: { agent: AgentView }): ReactNode {
  if (state === "revoked") return <Badge>Revoked</Badge>;
  return (
    <>
      {state === "paused" && <Badge tone="danger">Paused</Badge>}{" "}
      {state === "expired" && <Badge tone="danger">Key expired</Badge>} {dryRun && <Badge>Dry run</Badge>}{" "}
      {pending > 0 && <Badge tone="warn">{pending} waiting</Badge>}
    </>
  );
}

export function Scope({ agent: { scope, when } }: { agent: AgentView }): ReactNode {
  return (
    <span>
      {scope.length > 0 ? (
        <>
          May ask only for <code className="text-xs text-ink">{scope.join(", ")}</code>
        </>
      ) : (
        "May ask for every action"
      )}
      {when && (
        <>
          {" when "}
          <code className="text-xs text-ink">
            <VisibleText text={when} code />
          </code>
        </>
      )}
    </span>
  );
}

/** The agent's stop switch, as far as the viewer may use it. */
export function AgentSwitch({
  agent: { name, state, pauseEntry },
  viewer,
}: {
  agent: AgentView;
  viewer: Role;
}): ReactNode {
  if (state === "paused") return viewer === "admin" && <Unpause agent={name} pauseEntry={pauseEntry} />;
  return state !== "revoked" && viewer !== "auditor" && <Pause agent={name} />;
}
