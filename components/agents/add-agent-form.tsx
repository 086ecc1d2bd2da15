"use client";

import type { FormEvent, ReactNode } from "react";
import { field } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { addAgent, type NewAgent } from "./actions";
import { ConfinementFields, ExpiryField, readConfinement, readExpiry } from "./confinement";

interface AddAgentFormProps {
  onAdded: (agent: NewAgent) => void;
  /** Offers a scope, a dry run and an expiry too. */
  withOptions?: boolean;
}

export function AddAgentForm({ onAdded, withOptions = false }: AddAgentFormProps): ReactNode {
  const { run, busy, problem } = useOperation();

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const name = field(form, "name").trim();
    run((account) => addAgent(account, { name, ...readConfinement(form), expires: readExpiry(form) }), onAdded);
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-3">
      <div className="flex items-end gap-2">
        <TextField
          label="Agent name"
          name="name"
          placeholder="support"
          required
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          className="flex-1 sm:max-w-xs"
        />
        <Button type="submit" variant="primary" busy={busy}>
          Add agent
        </Button>
      </div>
      {withOptions && (
        <details>
          <summary className="w-fit text-[0.8125rem] font-medium text-muted hover:text-ink">
            Scope, dry run and expiry
          </summary>
          <div className="card mt-2 flex flex-col gap-4 p-4">
            <ConfinementFields />
            <ExpiryField label="Key expires" className="sm:max-w-40" />
          </div>
        </details>
      )}
      {problem && <ProblemNotice problem={problem} />}
    </form>
  );
}
