"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import { holdpoint } from "@/lib/server/handle";
import type { SampleAgent } from "./sample-request";

export type NewAgent = Required<SampleAgent>;

export async function addAgent(account: Account, input: InputOf<"addAgent">): Promise<Reply<NewAgent>> {
  const reply = await change(account, (operations, actor) => operations.addAgent(actor, input));
  if (!reply.ok) return reply;
  const { scope = [], when = null } = input;
  return { ok: true, value: { ...reply.value, scope, when, publicUrl: holdpoint().publicUrl } };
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
