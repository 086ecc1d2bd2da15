"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function retryGroup(
  connector: string,
  fault: string,
  upTo: number,
): Promise<Answer<{ retried: number; skipped: number }>> {
  return refreshed(
    await holdpoint().operations.retryGroup(await requireActor("/attention"), { connector, fault, upTo }),
  );
}
