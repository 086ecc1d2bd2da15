"use server";

import { redirect } from "next/navigation";
import { startSession } from "@/components/server/auth";
import { field, localPath } from "@/components/shared/inputs";
import { holdpoint } from "@/lib/server/handle";

/** React empties a form after its action, so the address comes back with the refusal. */
export interface Refused {
  email: string;
  problem: { detail: string };
}

export async function signIn(_: Refused | null, form: FormData): Promise<Refused> {
  const email = field(form, "email");
  const problem = await startSession(email, field(form, "password"));
  // With its code, a wrong password would be shown as a session that has ended.
  if (problem) return { email, problem: { detail: problem.detail } };
  redirect(localPath(field(form, "next")));
}

export async function redeemLink(_: Refused | null, form: FormData): Promise<Refused> {
  const email = field(form, "email");
  const password = field(form, "password");
  // The page checks this too, but only once its script has loaded.
  if (field(form, "again") !== password)
    return { email, problem: { detail: "The two passwords differ. Type them again." } };
  const answer = await holdpoint().operations.redeemLink({
    token: field(form, "token"),
    email: email || undefined,
    password,
  });
  if (!answer.ok) return { email, problem: answer.problem };
  // The link is used up by now, so a refusal must lead on to the sign-in.
  const problem = await startSession(answer.value.email, password);
  redirect(problem ? "/sign-in" : "/");
}
