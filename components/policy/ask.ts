import { reportSession } from "@/components/session/store";
import { type InputOf, SESSION_ENDED } from "@/components/shared/answers";
import type { Operations } from "@/lib/server/handle";
import type { QUESTIONS } from "./questions";

export type Question = (typeof QUESTIONS)[number];
export type AnswerTo<Name extends Question> = Awaited<ReturnType<Operations[Name]>>;

const EXCUSES: Record<number, string> = {
  413: "This is too large: a policy may have 1 MiB, and a payload 4 MiB.",
};

/** Asks about a draft. Never throws. */
export async function ask<Name extends Question>(name: Name, input: InputOf<Name>): Promise<AnswerTo<Name>> {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
  };
  const response = await fetch(`/policy/ask/${name}`, request).catch(() => undefined);
  if (response?.status === 401) {
    reportSession("ended");
    return { ok: false, problem: SESSION_ENDED } as never;
  }
  const answer = response?.ok && (await response.json().catch(() => undefined));
  const detail = EXCUSES[response?.status ?? 0] ?? "Holdpoint did not answer. Your draft is kept; try again.";
  return answer || ({ ok: false, problem: { code: "unavailable", status: 503, title: "No answer", detail } } as never);
}
