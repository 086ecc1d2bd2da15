"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { field } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/field";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { invite } from "./actions";
import { PasswordLink } from "./password-link";
import { RoleOptions } from "./roles";

export function InviteForm({ provider }: { provider?: string }): ReactNode {
  const [invited, setInvited] = useState<{ email: string; link?: string } | null>(null);
  const { run, busy, problem } = useOperation();
  if (invited?.link)
    return (
      <PasswordLink email={invited.email} link={invited.link} provider={provider} onDone={() => setInvited(null)} />
    );

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const element = event.currentTarget;
    setInvited(null);
    run(
      (account) => invite(account, { email: field(form, "email"), role: field(form, "role") }),
      (person) => {
        element.reset();
        setInvited(person);
      },
    );
  }

  return (
    <form onSubmit={submit} aria-label="Invite" className="flex flex-wrap items-end gap-x-2 gap-y-3">
      <TextField
        label="Email"
        name="email"
        type="email"
        autoComplete="off"
        placeholder="reviewer@example.com"
        required
        className="w-full sm:w-80"
      />
      <SelectField label="Role" name="role" defaultValue="reviewer" className="max-sm:flex-1">
        <RoleOptions />
      </SelectField>
      <Button type="submit" variant="primary" busy={busy}>
        Invite
      </Button>
      {problem && <ProblemNotice problem={problem} className="w-full" />}
      {invited && (
        <Notice tone="ok" role="status" className="w-full">
          {invited.email} can now sign in with {provider}. Holdpoint sends no mail, so let them know.
        </Notice>
      )}
    </form>
  );
}
