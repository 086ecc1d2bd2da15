import * as z from "zod";
import { parseBody } from "@/lib/model/input";
import type { GrantField, GrantView } from "@/lib/model/types/grant";
import { addGrant, grantBody } from "@/lib/operations/grants/add";
import { getGrant } from "@/lib/operations/grants/get";
import { grantsQuery, listGrants } from "@/lib/operations/grants/list";
import { revokeGrant } from "@/lib/operations/grants/revoke";
import { fieldsOf, NO_QUERY, type Route } from "./route";

const time = z.iso.datetime();

const field = z.object({
  pointer: z.string(),
  value: z.string().describe("The first 300 characters of the approved value's JSON."),
  kind: z.enum(["text", "number", "boolean", "list"]).nullable(),
  steers: z.boolean().describe("It is part of the call's URL, or names a recipient, a command or a file."),
  free: z.boolean(),
} satisfies Record<keyof GrantField, z.ZodType>);

export const GRANT_ANSWER = z.object({
  id: z.uuid(),
  state: z.enum([
    "active",
    "used_up",
    "expired",
    "retargeted",
    "revoked",
    "agent_revoked",
    "maker_left",
    "erased",
    "restored",
  ]),
  agent: z.string(),
  action: z.string(),
  request: z.uuid(),
  fields: z.array(field),
  moreFields: z.int().describe("How many fields are not listed. They are fixed."),
  rules: z.array(z.string()).describe("The hold rules that it answers for."),
  by: z.string(),
  createdAt: time,
  expiresAt: time,
  used: z.int(),
  usesLeft: z.int().nullable(),
  waiting: z.int().describe("Requests that it let through and that have not started."),
  endedAt: time.nullable(),
  endedBy: z.string().nullable(),
  url: z.string(),
} satisfies Record<keyof GrantView, z.ZodType>);

export const GRANT_ROUTES: Route[] = [
  {
    method: "POST",
    path: "/grants",
    name: "addGrant",
    summary: "Allow requests like an approved one, for a time (reviewers)",
    query: NO_QUERY,
    body: grantBody,
    answers: "grant",
    handle: async ({ gate, actor, body }) => ({ view: await addGrant(gate, actor, parseBody(body || "{}")) }),
  },
  {
    method: "GET",
    path: "/grants",
    name: "listGrants",
    summary: "List grants, newest first (people)",
    query: grantsQuery,
    answers: "grants",
    handle: async ({ gate, actor, query }) => ({ view: await listGrants(gate, actor, query) }),
  },
  {
    method: "GET",
    path: "/grants/:id",
    name: "getGrant",
    summary: "Read a grant (people)",
    query: NO_QUERY,
    answers: "grant",
    handle: async ({ gate, actor, id }) => ({ view: await getGrant(gate, actor, { id }) }),
  },
  {
    method: "POST",
    path: "/grants/:id/revoke",
    name: "revokeGrant",
    summary: "End a grant, and give what has not started back to a person (reviewers)",
    query: NO_QUERY,
    answers: "grant",
    handle: async (asked) => ({ view: await revokeGrant(asked.gate, asked.actor, await fieldsOf(asked, "id")) }),
  },
];
