"use server";

import { change, read } from "@/components/server/action";
import type { Account, Reply } from "@/components/shared/answers";
import type { Verification } from "@/lib/model/types/audit";
import type { SignedLog } from "@/lib/model/types/checkpoint";

export async function makeCheckpoint(account: Account): Promise<Reply<SignedLog>> {
  return change(account, (operations, actor) => operations.makeCheckpoint(actor), { refresh: false });
}

export async function verifyChain(): Promise<Reply<Verification>> {
  return read((operations, actor) => operations.verifyAudit(actor));
}
