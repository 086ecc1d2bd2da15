import * as z from "zod";
import type { ErasurePreview, RunErasure, SearchErasure } from "@/lib/model/types/erasure";
import { eraseRun, runErasureBody } from "@/lib/operations/erasure/erase-run";
import {
  eraseSearch,
  erasurePreviewBody,
  previewErasure,
  searchErasureBody,
} from "@/lib/operations/erasure/erase-search";
import { readFields } from "@/lib/records/bodies";
import { fieldsOf, NO_QUERY, type Route } from "./route";

type Fields<Answer> = Record<keyof Answer, z.ZodType>;

const request = z.object({ id: z.uuid(), agent: z.string(), action: z.string() });
const hits = {
  requests: z.int(),
  runs: z.int(),
  jobEntries: z.int().describe("What jobs logged outside any run."),
  summary: z.string().describe("These counts in words."),
  left: z
    .array(request.extend({ reason: z.enum(["executing", "unsettled"]) }))
    .describe("Hits that keep their contents."),
  names: z.array(z.string()).describe("Names of the hits' actions, runs and steps that have the words. They stay."),
  inPolicy: z.boolean().describe("The policy has the words too."),
};
const deleted = {
  contents: z.int().describe("How many contents were deleted."),
  lingers: z.boolean().describe("A reader keeps the old bytes in SQLite's files for now."),
};

export const ERASURE_ANSWERS = {
  RunErasure: z.object({
    agent: z.string(),
    run: z.string(),
    requests: z.int().describe("How many requests the run has. They were not touched."),
    ...deleted,
  } satisfies Fields<RunErasure>),
  ErasurePreview: z.object({
    ...hits,
    cancels: z.array(request).describe("Those of the requests that still wait, and would be cancelled."),
    digest: z.string().describe("Send it to erase exactly these hits."),
  } satisfies Fields<ErasurePreview>),
  SearchErasure: z.object({
    ...hits,
    ...deleted,
    cancelled: z.int(),
    newHits: z.int().describe("Hits that came or ended during the erasure, and were not erased."),
  } satisfies Fields<SearchErasure>),
};

export const ERASURE_ROUTES: Route[] = [
  {
    method: "POST",
    path: "/runs/:run/erase",
    name: "eraseRun",
    summary: "Erase what a run has reported (admins)",
    query: NO_QUERY,
    body: runErasureBody,
    answers: "runErasure",
    handle: async (asked) => ({ view: await eraseRun(asked.gate, asked.actor, await fieldsOf(asked, "run")) }),
  },
  {
    method: "POST",
    path: "/erasures/preview",
    name: "previewErasure",
    summary: "Learn what erasing the hits of a search would do (admins)",
    query: NO_QUERY,
    body: erasurePreviewBody,
    answers: "erasurePreview",
    handle: async ({ gate, actor, body }) => ({
      view: await previewErasure(gate, actor, await readFields(gate, body)),
    }),
  },
  {
    method: "POST",
    path: "/erasures",
    name: "eraseSearch",
    summary: "Erase the hits that a preview showed (admins)",
    query: NO_QUERY,
    body: searchErasureBody,
    answers: "searchErasure",
    handle: async ({ gate, actor, body }) => ({ view: await eraseSearch(gate, actor, await readFields(gate, body)) }),
  },
];
