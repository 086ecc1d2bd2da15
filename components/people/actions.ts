"use server";

import { change } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";

export async function invite(
  account: Account,
  input: InputOf<"addUser">,
): Promise<Reply<{ email: string; link?: string }>> {
  return change(account, (operations, actor) => operations.addUser(actor, input));
}

export async function changeRole(account: Account, input: InputOf<"changeRole">): Promise<Reply<{ email: string }>> {
  return change(account, (operations, actor) => operations.changeRole(actor, input));
}

export async function resetPassword(
  account: Account,
  input: InputOf<"resetPassword">,
): Promise<Reply<{ email: string; link?: string }>> {
  // Resetting one's own password ends this session, and a refresh would leave the page before the link is seen.
  const refresh = input.email !== account.email;
  return change(account, (operations, actor) => operations.resetPassword(actor, input), { refresh });
}

export async function revokeUser(account: Account, input: InputOf<"revokeUser">): Promise<Reply<{ email: string }>> {
  return change(account, (operations, actor) => operations.revokeUser(actor, input));
}

export async function addToken(
  account: Account,
  input: InputOf<"addToken">,
): Promise<Reply<{ id: string; token: string }>> {
  return change(account, (operations, actor) => operations.addToken(actor, input));
}

export async function revokeToken(account: Account, id: string): Promise<Reply<{ id: string }>> {
  return change(account, (operations, actor) => operations.revokeToken(actor, { id }));
}
