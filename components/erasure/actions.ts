"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { Erasure } from "@/lib/model/types/erasure";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function eraseRequest(id: string, run: boolean): Promise<Answer<Erasure>> {
  return refreshed(await holdpoint().operations.eraseRequest(await requireActor("/audit"), { id, confirm: true, run }));
}
