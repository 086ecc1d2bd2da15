"use server";

import { redirect } from "next/navigation";
import { change } from "@/components/server/action";
import { endSession } from "@/components/server/auth";
import type { Account, Reply } from "@/components/shared/answers";

export async function signOut(): Promise<void> {
  await endSession();
  redirect("/sign-in");
}

export async function setPaused(
  account: Account,
  paused: boolean,
  agent?: string,
): Promise<Reply<{ paused: boolean }>> {
  return change(account, (operations, actor) => operations.setPaused(actor, { paused, agent }));
}
