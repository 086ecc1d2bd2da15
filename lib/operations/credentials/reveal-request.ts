import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { redactOwnCredentials } from "@/lib/model/own-credentials";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { RevealedRequest } from "@/lib/model/types/credential";
import type { Actor } from "@/lib/model/types/identity";
import { reveal } from "@/lib/records/credentials/reveal";
import type { Gate } from "@/lib/records/gate";
import { contentOf, findRequest, load } from "@/lib/records/requests/load";

export const revealBody = z.strictObject({
  digest: z.string().optional().describe("If given, it must be the request's present digest."),
});

/** The credentials in all of a request's contents. It is audited. */
export async function revealRequest(gate: Gate, actor: Actor, input: { id: string }): Promise<RevealedRequest> {
  requireReviewer(actor);
  const { id, ...body } = input;
  const { digest } = parseInput(revealBody, body);
  const { read } = gate.store;
  const request = await load(read, await findRequest(read, actor, id));
  if (digest !== undefined && digest !== request.row.digest)
    throw new Problem("stale_digest", "The request has been edited since you read it. Look at the new version first.");
  // Prose is shown without its JSON escapes.
  const texts = request.contents.map(({ text }) => (text.startsWith('"') ? JSON.parse(text) : text));
  const revealed = await reveal(gate, actor, { request: request.row }, [texts]);
  return { ...revealed, payload: redactOwnCredentials(contentOf(request, "payload")?.text ?? "{}") };
}
