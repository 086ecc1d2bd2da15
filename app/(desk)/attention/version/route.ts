import { readAttention } from "@/app/(desk)/attention/read";
import { answerRead } from "@/app/(desk)/inbox/read";

/** Tells an open page whether it is outdated, without rendering it again. */
export function GET(request: Request): Promise<Response> {
  return answerRead(request, async (actor) => ({ ok: true, value: (await readAttention(actor)).version }));
}
