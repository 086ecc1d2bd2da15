import { answerRead } from "@/app/(desk)/inbox/read";
import { QUESTIONS } from "@/components/policy/questions";
import { holdpoint } from "@/lib/server/handle";

/** The largest policy and payload, once they are escaped. */
const MAX_BYTES = 12 * 1024 * 1024;

/**
 * The editor's questions about a draft. None changes anything. They are no server actions, which a page sends one at a
 * time: a replay would hold up the check of what is being typed.
 */
export async function POST(request: Request, { params }: { params: Promise<{ question: string }> }): Promise<Response> {
  const { question } = await params;
  const name = QUESTIONS.find((known) => known === question);
  if (!name) return new Response(null, { status: 404 });
  // A form on another site cannot send this type.
  if (request.headers.get("content-type") !== "application/json") return new Response(null, { status: 415 });
  if (!(Number(request.headers.get("content-length") ?? Infinity) <= MAX_BYTES))
    return new Response(null, { status: 413 });
  // A refusal is an ordinary answer here: a draft has faults for most of the time that it is being typed.
  return answerRead(request, async (actor) => ({
    ok: true,
    value: await holdpoint().operations[name](actor, await request.json().catch(() => null)),
  }));
}
