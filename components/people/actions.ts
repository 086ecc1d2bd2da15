"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function invite(email: string, role: string): Promise<Answer<{ email: string; link?: string }>> {
  return refreshed(await holdpoint().operations.addUser(await requireActor("/people"), { email, role }));
}

export async function changeRole(email: string, role: string): Promise<Answer<{ email: string }>> {
  return refreshed(await holdpoint().operations.changeRole(await requireActor("/people"), { email, role }));
}

export async function resetPassword(email: string): Promise<Answer<{ email: string; link?: string }>> {
  const actor = await requireActor("/people");
  const answer = await holdpoint().operations.resetPassword(actor, { email });
  // Resetting one's own password ends this session, and a refresh would leave the page before the link is seen.
  return email === actor.email ? answer : refreshed(answer);
}

export async function revokeUser(email: string): Promise<Answer<{ email: string }>> {
  return refreshed(await holdpoint().operations.revokeUser(await requireActor("/people"), { email }));
}

export async function addToken(email: string): Promise<Answer<{ id: string; token: string }>> {
  return refreshed(await holdpoint().operations.addToken(await requireActor("/people"), { email }));
}

export async function revokeToken(id: string): Promise<Answer<{ id: string }>> {
  return refreshed(await holdpoint().operations.revokeToken(await requireActor("/people"), { id }));
}
