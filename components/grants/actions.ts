"use server";

import { change, read } from "@/components/server/action";
import type { Account, Reply } from "@/components/shared/answers";
import type { GrantDraft, GrantOffer, GrantView } from "@/lib/model/types/grant";

export async function offerGrant(request: string): Promise<Reply<GrantOffer>> {
  return read((operations, actor) => operations.offerGrant(actor, { request }));
}

export async function addGrant(account: Account, draft: GrantDraft): Promise<Reply<GrantView>> {
  return change(account, (operations, actor) => operations.addGrant(actor, draft), { refresh: false });
}

export async function revokeGrant(account: Account, id: string): Promise<Reply<GrantView>> {
  return change(account, (operations, actor) => operations.revokeGrant(actor, { id }));
}
