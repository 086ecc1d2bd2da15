"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import type { Applied } from "@/lib/model/types/policy";

export async function savePolicy(account: Account, input: InputOf<"applyPolicy">): Promise<Reply<Applied>> {
  return change(account, (operations, actor) => operations.applyPolicy(actor, input));
}

export async function rollBackPolicy(account: Account, input: InputOf<"rollBackPolicy">): Promise<Reply<Applied>> {
  return change(account, (operations, actor) => operations.rollBackPolicy(actor, input));
}
