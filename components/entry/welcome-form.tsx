"use client";

import { type ReactNode, useActionState } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { NewPassword } from "@/components/ui/new-password";
import { ProblemNotice } from "@/components/ui/notice";
import type { LinkView } from "@/lib/model/types/identity";
import { redeemLink } from "./actions";

export function WelcomeForm({ token, link }: { token: string; link: LinkView }): ReactNode {
  const [refused, submit, busy] = useActionState(redeemLink, null);
  const isSetup = link.purpose === "setup";
  return (
    <form action={submit} className="flex flex-col gap-4">
      <input type="hidden" name="token" value={token} />
      {isSetup ? (
        <TextField
          label="Email"
          name="email"
          type="email"
          autoComplete="username"
          defaultValue={refused?.email}
          required
          autoFocus
        />
      ) : (
        // Tells a password manager whose password this is.
        <input hidden readOnly autoComplete="username" value={link.email} />
      )}
      <NewPassword label="Password" autoFocus={!isSetup} />
      {refused && <ProblemNotice problem={refused.problem} />}
      <Button type="submit" variant="primary" size="lg" busy={busy}>
        {isSetup ? "Create admin" : "Set password"}
      </Button>
    </form>
  );
}
