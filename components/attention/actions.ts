"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";

export async function retryGroup(
  account: Account,
  input: InputOf<"retryGroup">,
): Promise<Reply<{ retried: number; skipped: number }>> {
  return change(account, (operations, actor) => operations.retryGroup(actor, input));
}
