import { answerRead } from "@/app/(desk)/inbox/read";
import { holdpoint } from "@/lib/server/handle";

export function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  return answerRead(request, (actor) =>
    holdpoint().operations.listInbox(actor, {
      agent: query.get("agent") ?? undefined,
      action: query.get("action") ?? undefined,
      mine: Boolean(query.get("mine")),
      limit: query.has("limit") ? Number(query.get("limit")) : undefined,
    }),
  );
}
