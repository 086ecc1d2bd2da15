"use server";

import { change } from "@/components/server/action";
import { sessionToken } from "@/components/server/auth";
import type { Account, Reply } from "@/components/shared/answers";

export async function changePassword(account: Account, current: string, password: string): Promise<Reply<null>> {
  const session = (await sessionToken()) ?? "";
  return change(account, (operations, actor) => operations.changePassword(actor, { current, password, session }));
}
