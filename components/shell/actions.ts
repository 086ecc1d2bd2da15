"use server";

import { redirect } from "next/navigation";
import { endSession } from "@/components/server/auth";
import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function signOut(): Promise<void> {
  await endSession();
  redirect("/sign-in");
}

export async function setPaused(paused: boolean, agent?: string): Promise<Answer<{ paused: boolean }>> {
  return refreshed(await holdpoint().operations.setPaused(await requireActor(), { paused, agent }));
}
