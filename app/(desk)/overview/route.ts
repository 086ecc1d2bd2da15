import { currentActor } from "@/components/server/session";
import { holdpoint } from "@/lib/server/handle";

/** Keeps the header's counts and account live without rendering the page again. */
export async function GET(): Promise<Response> {
  const actor = await currentActor();
  if (!actor) return new Response(null, { status: 204 });
  const answer = await holdpoint().operations.getOverview(actor);
  if (!answer.ok) return Response.json(answer.problem, { status: answer.problem.status });
  return Response.json({ ...answer.value, account: actor }, { headers: { "Cache-Control": "no-store" } });
}
