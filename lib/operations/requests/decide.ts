import * as z from "zod";
import { attemptsShown, digestToApprove, note, objectOrText, parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { readPayload } from "@/lib/records/bodies";
import type { Gate } from "@/lib/records/gate";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { decide } from "@/lib/records/requests/decide";

export const decisionBody = z
  .strictObject({
    decision: z.enum(["approve", "reject"]),
    digest: z.string().nullish(),
    attempts: attemptsShown,
    note,
    payload: objectOrText.nullish().describe("An edit: the whole new payload."),
  })
  .refine((body) => body.decision === "reject" || body.digest, { path: ["digest"], error: digestToApprove })
  .refine((body) => body.decision === "approve" || !body.payload, {
    path: ["payload"],
    error: "is an edit, and goes only with an approval",
  });

export async function decideRequest(
  gate: Gate,
  actor: Actor,
  { id, ...body }: { id: string },
  caller?: Caller,
): Promise<RequestView> {
  requireReviewer(actor);
  return answer(gate, actor, await decide(gate, actor, { id, ...parseInput(decisionBody, body) }), caller);
}

const fromPage = z.looseObject({ id: z.string(), payload: z.string().optional(), preview: z.string().optional() });

/** The same for a page, whose edit is text and has been previewed. */
export async function decideOnPage(gate: Gate, actor: Actor, input: unknown): Promise<RequestView> {
  requireReviewer(actor);
  const { id, payload, preview, ...rest } = parseInput(fromPage, input);
  const body = parseInput(decisionBody, {
    ...rest,
    payload: payload === undefined ? null : await readPayload(gate, payload),
  });
  return answer(gate, actor, await decide(gate, actor, { id, preview, ...body }));
}
