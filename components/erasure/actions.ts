"use server";

import { change } from "@/components/server/action";
import type { Account, Reply } from "@/components/shared/answers";
import type { Erasure } from "@/lib/model/types/erasure";

export async function eraseRequest(account: Account, id: string, run: boolean): Promise<Reply<Erasure>> {
  return change(account, (operations, actor) => operations.eraseRequest(actor, { id, confirm: true, run }));
}
