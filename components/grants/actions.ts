"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { GrantDraft, GrantOffer, GrantView } from "@/lib/model/types/grant";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function offerGrant(request: string): Promise<Answer<GrantOffer>> {
  return holdpoint().operations.offerGrant(await requireActor(), { request });
}

export async function addGrant(draft: GrantDraft): Promise<Answer<GrantView>> {
  return holdpoint().operations.addGrant(await requireActor(), draft);
}

export async function revokeGrant(id: string): Promise<Answer<GrantView>> {
  return refreshed(await holdpoint().operations.revokeGrant(await requireActor(), { id }));
}
