import { setImmediate } from "node:timers/promises";
import { answerRead } from "@/app/(desk)/inbox/read";
import type { Group } from "@/lib/model/types/decision";
import type { UserActor } from "@/lib/model/types/identity";
import { type Answer, holdpoint } from "@/lib/server/handle";

/** The most that can be decided at once. */
const PAGE_SIZE = 200;

async function readGroup(actor: UserActor, query: URLSearchParams): Promise<Answer<Group>> {
  const { operations } = holdpoint();
  const group = await operations.listGroup(actor, {
    agent: query.get("agent") ?? "",
    action: query.get("action") ?? "",
    mine: Boolean(query.get("mine")),
    cursor: query.get("cursor") ?? undefined,
    limit: PAGE_SIZE,
  });
  // A request that a rule holds has no flag for its run's taint, and must not pass for an ordinary one.
  for (const item of group.ok ? group.value.items : []) {
    await setImmediate();
    const review = await operations.reviewRequest(actor, { id: item.id });
    if (!review.ok) return review;
    if (review.value.findings.length > 0) item.flags = [...item.flags, "injection"];
  }
  return group;
}

export function GET(request: Request): Promise<Response> {
  return answerRead(request, (actor) => readGroup(actor, new URL(request.url).searchParams));
}
