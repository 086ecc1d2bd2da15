"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { isOutdated } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { isSameVersion, useShown } from "@/components/ui/use-shown";
import type { AgentView } from "@/lib/model/types/identity";
import { changeAgent } from "./actions";
import { type Confinement, ConfinementFields, readConfinement } from "./confinement";

function changedFields(typed: Confinement, shown: Confinement): Partial<Confinement> {
  return Object.fromEntries(
    Object.entries(typed).filter(([name, value]) => !isSameVersion(value, shown[name as keyof Confinement])),
  );
}

export function ScopeForm({ agent }: { agent: AgentView }): ReactNode {
  const { run, busy, problem } = useOperation();
  const current = { scope: agent.scope, when: agent.when ?? "", dryRun: agent.dryRun };
  const [shown, catchUp] = useShown(current);
  // After a refusal the form shows the other admin's version, with this admin's own changes on top.
  const [unsaved, setUnsaved] = useState<Partial<Confinement>>({});
  const [saved, setSaved] = useState(false);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const typed = readConfinement(new FormData(event.currentTarget));
    const changes = changedFields(typed, shown);
    run(async (account) => {
      const reply = await changeAgent(account, { name: agent.name, ...typed, shown });
      setSaved(reply.ok);
      if (reply.ok ? Object.keys(changes).length > 0 : isOutdated(reply.problem)) {
        setUnsaved(reply.ok ? {} : changes);
        catchUp();
      }
      return reply;
    });
  }

  return (
    <form onSubmit={submit} onChange={() => setSaved(false)} className="card flex flex-col gap-4 p-4">
      <ConfinementFields key={JSON.stringify(shown)} agent={{ ...agent, ...shown, ...unsaved }} />
      {problem && <ProblemNotice problem={problem} />}
      <div className="flex items-center gap-3">
        <Button type="submit" variant="primary" busy={busy}>
          Save
        </Button>
        <p role="status" className="text-ok">
          {saved && isSameVersion(shown, current) && "Saved. It also applies to requests that wait."}
        </p>
      </div>
    </form>
  );
}
