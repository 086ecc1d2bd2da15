"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";

export async function renewPingUrl(
  account: Account,
  input: InputOf<"renewPingUrl">,
): Promise<Reply<{ pingUrl: string | null }>> {
  return change(account, (operations, actor) => operations.renewPingUrl(actor, input));
}
