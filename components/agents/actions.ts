"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { InputOf } from "@/components/shared/answers";
import { type Answer, holdpoint, type Operations } from "@/lib/server/handle";

export interface NewAgent {
  name: string;
  key: string;
  publicUrl: string;
}

export async function addAgent(input: InputOf<"addAgent">): Promise<Answer<NewAgent>> {
  const { operations, publicUrl } = holdpoint();
  const answer = await operations.addAgent(await requireActor("/agents"), input);
  if (!answer.ok) return answer;
  return refreshed({ ok: true, value: { ...answer.value, publicUrl } });
}

export async function changeAgent(input: InputOf<"changeAgent">): Promise<Answer<{ name: string }>> {
  return refreshed(await holdpoint().operations.changeAgent(await requireActor("/agents"), input));
}

export async function rotateKey(input: InputOf<"rotateKey">): ReturnType<Operations["rotateKey"]> {
  return refreshed(await holdpoint().operations.rotateKey(await requireActor("/agents"), input));
}

export async function revokeAgent(name: string): Promise<Answer<{ name: string; ended: number }>> {
  return refreshed(await holdpoint().operations.revokeAgent(await requireActor("/agents"), { name }));
}
