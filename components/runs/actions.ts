"use server";

import { change, read } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import type { RunSummary } from "@/lib/model/types/run";
import type { RunName } from "./address";

export async function resumeRun(account: Account, input: InputOf<"resumeRun">): Promise<Reply<RunSummary>> {
  return change(account, (operations, actor) => operations.resumeRun(actor, input));
}

export async function closeRun(account: Account, input: InputOf<"closeRun">): Promise<Reply<RunSummary>> {
  return change(account, (operations, actor) => operations.closeRun(actor, input));
}

export async function dismissFindings(account: Account, input: InputOf<"dismissFindings">): Promise<Reply<RunSummary>> {
  return change(account, (operations, actor) => operations.dismissFindings(actor, input));
}

/** The first risky step and the page of the transcript that has it; null if no step is risky. */
export async function findFirstRisky(name: RunName): Promise<Reply<{ cursor?: string; step: string } | null>> {
  return read<{ cursor?: string; step: string } | null>(async (operations, actor) => {
    let cursor: string | undefined;
    do {
      const page = await operations.getRun(actor, { ...name, cursor });
      if (!page.ok) return page;
      const risky = page.value.transcript.find(({ firstRisky }) => firstRisky);
      if (risky) return { ok: true, value: { cursor, step: String(risky.step) } };
      cursor = page.value.next ?? undefined;
    } while (cursor);
    return { ok: true, value: null };
  });
}
