import { answerRead } from "@/app/(desk)/inbox/read";
import { holdpoint } from "@/lib/server/handle";

/** The most that can be decided at once. */
const PAGE_SIZE = 200;

export function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  return answerRead(request, (actor) =>
    holdpoint().operations.listGroup(actor, {
      agent: query.get("agent") ?? "",
      action: query.get("action") ?? "",
      mine: Boolean(query.get("mine")),
      cursor: query.get("cursor") ?? undefined,
      limit: PAGE_SIZE,
    }),
  );
}
