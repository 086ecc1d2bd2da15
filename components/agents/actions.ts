"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import { holdpoint } from "@/lib/server/handle";

export interface NewAgent {
  name: string;
  key: string;
  publicUrl: string;
}

export async function addAgent(account: Account, input: InputOf<"addAgent">): Promise<Reply<NewAgent>> {
  const reply = await change(account, (operations, actor) => operations.addAgent(actor, input));
  return reply.ok ? { ok: true, value: { ...reply.value, publicUrl: holdpoint().publicUrl } } : reply;
}

export async function changeAgent(account: Account, input: InputOf<"changeAgent">): Promise<Reply<{ name: string }>> {
  return change(account, (operations, actor) => operations.changeAgent(actor, input));
}

export async function rotateKey(
  account: Account,
  input: InputOf<"rotateKey">,
): Promise<Reply<{ key: string; olderKeysEndAt: string }>> {
  return change(account, (operations, actor) => operations.rotateKey(actor, input));
}

export async function revokeAgent(
  account: Account,
  input: InputOf<"revokeAgent">,
): Promise<Reply<{ name: string; ended: number }>> {
  return change(account, (operations, actor) => operations.revokeAgent(actor, input));
}
