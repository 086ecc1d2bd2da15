"use server";

import { refreshed } from "@/components/server/refreshed";
import { requireActor } from "@/components/server/session";
import type { InputOf } from "@/components/shared/answers";
import type { Decisions, EditPreview } from "@/lib/model/types/decision";
import type { RequestView, Status } from "@/lib/model/types/request";
import { type Answer, holdpoint } from "@/lib/server/handle";

/** The page has the request already, and it may be megabytes long. */
function acknowledge(answer: Answer<RequestView>): Answer<null> {
  return answer.ok ? { ok: true, value: null } : answer;
}

export async function decide(input: InputOf<"decideRequest">): Promise<Answer<Status>> {
  const answer = await holdpoint().operations.decideRequest(await requireActor(), input);
  return answer.ok ? { ok: true, value: answer.value.status } : answer;
}

export async function decideTogether(input: InputOf<"decideRequests">): Promise<Answer<Decisions>> {
  return holdpoint().operations.decideRequests(await requireActor(), input);
}

export async function previewEdit(input: InputOf<"previewEdit">): Promise<Answer<EditPreview>> {
  return holdpoint().operations.previewEdit(await requireActor(), input);
}

export async function cancel(id: string): Promise<Answer<null>> {
  return acknowledge(await holdpoint().operations.cancelRequest(await requireActor(), { id }));
}

export async function resolve(input: InputOf<"resolveRequest">): Promise<Answer<null>> {
  const answer = await holdpoint().operations.resolveRequest(await requireActor(), input);
  return refreshed(acknowledge(answer));
}
