"use server";

import { requireActor } from "@/components/server/session";
import type { RunSummary } from "@/lib/model/types/run";
import { type Answer, holdpoint } from "@/lib/server/handle";
import type { RunName } from "./address";

export async function resumeRun(name: RunName): Promise<Answer<RunSummary>> {
  return holdpoint().operations.resumeRun(await requireActor(), name);
}

export async function closeRun(name: RunName): Promise<Answer<RunSummary>> {
  return holdpoint().operations.closeRun(await requireActor(), name);
}

export async function dismissFindings(name: RunName, upTo: number): Promise<Answer<RunSummary>> {
  return holdpoint().operations.dismissFindings(await requireActor(), { ...name, upTo });
}

/** The first risky step and the page of the transcript that has it; null if no step is risky. */
export async function findFirstRisky(name: RunName): Promise<Answer<{ cursor?: string; step: string } | null>> {
  const actor = await requireActor();
  let cursor: string | undefined;
  do {
    const page = await holdpoint().operations.getRun(actor, { ...name, cursor });
    if (!page.ok) return page;
    const risky = page.value.transcript.find(({ firstRisky }) => firstRisky);
    if (risky) return { ok: true, value: { cursor, step: String(risky.step) } };
    cursor = page.value.next ?? undefined;
  } while (cursor);
  return { ok: true, value: null };
}
