"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { field } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { NewPassword } from "@/components/ui/new-password";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import { changePassword } from "./actions";

export function PasswordForm({ email }: { email: string }): ReactNode {
  const { run, busy, problem } = useOperation();
  const [changed, setChanged] = useState(false);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    const typed = new FormData(form);
    run(
      (account) => changePassword(account, field(typed, "current"), field(typed, "password")),
      () => {
        form.reset();
        setChanged(true);
      },
    );
  }

  // Until the script has loaded, the browser submits the form itself, and a GET would put the passwords into the address.
  return (
    <form
      method="post"
      onSubmit={submit}
      onInput={() => setChanged(false)}
      className="card flex max-w-md flex-col gap-4 p-4"
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
      <NewPassword label="New password" />
      {problem && <ProblemNotice problem={problem} />}
      {changed && (
        <Notice tone="ok" role="status">
          Your password is changed, and your other sessions have ended.
        </Notice>
      )}
      <Button type="submit" variant="primary" busy={busy} className="self-start">
        Change password
      </Button>
    </form>
  );
}
