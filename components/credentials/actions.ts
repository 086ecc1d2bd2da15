"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import type { Revealed, RevealedRequest } from "@/lib/model/types/credential";

export async function revealRequest(
  account: Account,
  input: InputOf<"revealRequest">,
): Promise<Reply<RevealedRequest>> {
  return change(account, (operations, actor) => operations.revealRequest(actor, input), { refresh: false });
}

export async function revealRun(account: Account, input: InputOf<"revealRun">): Promise<Reply<Revealed>> {
  return change(account, (operations, actor) => operations.revealRun(actor, input), { refresh: false });
}
