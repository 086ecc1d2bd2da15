import * as z from "zod";
import { runOf } from "@/lib/model/input";
import { revealBody, revealRequest } from "@/lib/operations/credentials/reveal-request";
import { revealRun } from "@/lib/operations/credentials/reveal-run";
import { fieldsOf, NO_QUERY, type Route } from "./route";

export const REVEALED_ANSWER = z.object({
  credentials: z.array(z.object({ mask: z.string(), value: z.string() })),
  more: z.boolean().describe("There are more than the 500 that are listed."),
  payload: z.looseObject({}).optional().describe("Of a request: its payload without masks, to start an edit from."),
});

export const CREDENTIAL_ROUTES: Route[] = [
  {
    method: "POST",
    path: "/requests/:id/reveal",
    name: "revealRequest",
    summary: "Reveal a request's masked credentials, which is audited (reviewers and admins)",
    query: NO_QUERY,
    body: revealBody,
    answers: "revealed",
    async handle(asked) {
      const { payload, ...rest } = await revealRequest(asked.gate, asked.actor, await fieldsOf(asked, "id"));
      return { status: 200, json: `${JSON.stringify(rest).slice(0, -1)},"payload":${payload}}` };
    },
  },
  {
    method: "POST",
    path: "/runs/:run/reveal",
    name: "revealRun",
    summary: "Reveal a run's masked credentials, which is audited (reviewers and admins)",
    query: NO_QUERY,
    body: runOf.omit({ run: true }),
    answers: "revealed",
    async handle(asked) {
      const revealed = await revealRun(asked.gate, asked.actor, await fieldsOf(asked, "run"));
      return { status: 200, json: JSON.stringify(revealed) };
    },
  },
];
