"use server";

import { redirect } from "next/navigation";
import { change } from "@/components/server/action";
import { endSession } from "@/components/server/auth";
import type { Account, InputOf, Reply } from "@/components/shared/answers";

export async function signOut(): Promise<void> {
  await endSession();
  redirect("/sign-in");
}

export async function setPaused(account: Account, input: InputOf<"setPaused">): Promise<Reply<{ paused: boolean }>> {
  return change(account, (operations, actor) => operations.setPaused(actor, input));
}
