"use server";

import { requireActor } from "@/components/server/session";
import type { Verification } from "@/lib/model/types/audit";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function makeCheckpoint(): Promise<Answer<SignedLog>> {
  return holdpoint().operations.makeCheckpoint(await requireActor("/audit"));
}

export async function verifyChain(): Promise<Answer<Verification>> {
  return holdpoint().operations.verifyAudit(await requireActor("/audit"));
}
