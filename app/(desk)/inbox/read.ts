import { createHash } from "node:crypto";
import { currentActor } from "@/components/server/session";
import type { UserActor } from "@/lib/model/types/identity";
import type { Answer } from "@/lib/server/handle";

/** An operation's answer as JSON. Open pages ask again after every change, so one that they have is not sent twice. */
export async function answerRead(
  request: Request,
  read: (actor: UserActor) => Promise<Answer<unknown>>,
): Promise<Response> {
  const actor = await currentActor();
  if (!actor) return new Response(null, { status: 401 });
  const answer = await read(actor);
  if (!answer.ok) return Response.json(answer.problem, { status: answer.problem.status });
  const body = JSON.stringify(answer.value);
  const tag = `W/"${createHash("sha256").update(body).digest("base64url")}"`;
  const headers = { "Content-Type": "application/json", "Cache-Control": "no-store", ETag: tag };
  const known = request.headers.get("If-None-Match") === tag;
  return new Response(known ? null : body, { status: known ? 304 : 200, headers });
}
