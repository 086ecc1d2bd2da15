"use client";

import { type ReactNode, useActionState, useEffect, useRef } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import { signIn } from "./actions";

interface SignInFormProps {
  next: string;
  /** Only the demo's link brings it. The form then sends itself. */
  given?: { email: string; password: string };
  /** Single sign-on stands above it, and has the emphasis. */
  isSecond: boolean;
}

export function SignInForm({ next, given, isSecond }: SignInFormProps): ReactNode {
  const [refused, submit, busy] = useActionState(signIn, null);
  const form = useRef<HTMLFormElement>(null);
  const sendsItself = given !== undefined;
  useEffect(() => {
    if (sendsItself) form.current?.requestSubmit();
  }, [sendsItself]);
  return (
    <form ref={form} action={submit} className="flex flex-col gap-4">
      <input type="hidden" name="next" value={next} />
      <TextField
        label="Email"
        name="email"
        type="email"
        autoComplete="username"
        defaultValue={refused?.email ?? given?.email}
        required
        autoFocus={!isSecond}
      />
      <TextField
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        defaultValue={given?.password}
        required
      />
      {refused && <ProblemNotice problem={refused.problem} />}
      <Button type="submit" variant={isSecond ? "secondary" : "primary"} size="lg" busy={busy}>
        Sign in
      </Button>
    </form>
  );
}
