"use server";

import { change } from "@/components/server/action";
import type { Account, Reply } from "@/components/shared/answers";
import type { TestResult } from "@/lib/model/types/channel";

export async function testChannel(account: Account, name: string): Promise<Reply<TestResult>> {
  return change(account, (operations, actor) => operations.testChannel(actor, { name }));
}
