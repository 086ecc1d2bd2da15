"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { Applied } from "@/lib/model/types/policy";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function savePolicy(text: string, base: number): Promise<Answer<Applied>> {
  return refreshed(await holdpoint().operations.applyPolicy(await requireActor(), { text, base }));
}

export async function rollBackPolicy(version: number, base: number): Promise<Answer<Applied>> {
  return refreshed(await holdpoint().operations.rollBackPolicy(await requireActor(), { version, base }));
}
