"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function renewPingUrl(name: string): Promise<Answer<{ pingUrl: string | null }>> {
  return refreshed(await holdpoint().operations.renewPingUrl(await requireActor(), { name }));
}
