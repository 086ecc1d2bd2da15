"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { TestResult } from "@/lib/model/types/channel";
import { type Answer, holdpoint } from "@/lib/server/handle";

export async function testChannel(name: string): Promise<Answer<TestResult>> {
  return refreshed(await holdpoint().operations.testChannel(await requireActor(), { name }));
}
