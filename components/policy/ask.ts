import type { InputOf } from "@/components/shared/answers";
import type { Operations } from "@/lib/server/handle";

export const QUESTIONS = [
  "checkDraft",
  "tryCall",
  "previewDraft",
  "replayDraft",
  "mergeDraft",
  "suggestRules",
  "addRule",
] as const;

export type Question = (typeof QUESTIONS)[number];
export type AnswerTo<Name extends Question> = Awaited<ReturnType<Operations[Name]>>;

const EXCUSES: Record<number, string> = {
  401: "You are signed out. Sign in again; your draft is kept.",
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
  const answer = response?.ok && (await response.json().catch(() => undefined));
  const detail = EXCUSES[response?.status ?? 0] ?? "Holdpoint did not answer. Your draft is kept; try again.";
  return answer || ({ ok: false, problem: { code: "unavailable", status: 503, title: "No answer", detail } } as never);
}
