import { parseBody } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { exportAudit, exportQuery } from "@/lib/operations/audit/export";
import { auditQuery, listAudit } from "@/lib/operations/audit/list";
import { eraseRequest, erasureBody } from "@/lib/operations/erasure/erase-request";
import { cancelRequest } from "@/lib/operations/requests/cancel";
import { claimBody, claimRequest } from "@/lib/operations/requests/claim";
import { decideRequest, decisionBody } from "@/lib/operations/requests/decide";
import { decideRequests, decisionsBody } from "@/lib/operations/requests/decide-many";
import { getRequest } from "@/lib/operations/requests/get";
import { listRequests, requestQuery } from "@/lib/operations/requests/list";
import { reportResult, resultBody } from "@/lib/operations/requests/report";
import { resolutionBody, resolveRequest } from "@/lib/operations/requests/resolve";
import { submitRequest } from "@/lib/operations/requests/submit";
import type { Gate } from "@/lib/records/gate";
import type { Caller } from "@/lib/records/requests/answer";
import { renderRequest } from "@/lib/records/requests/render";
import { submissionBody } from "@/lib/records/requests/submission";
import { CREDENTIAL_ROUTES } from "./credential-routes";
import { ERASURE_ROUTES } from "./erasure-routes";
import { GRANT_ROUTES } from "./grant-routes";
import { JOB_ROUTES } from "./job-routes";
import { fieldsOf, NO_QUERY, type Route } from "./route";
import { RUN_ROUTES } from "./run-routes";
import { USAGE_ROUTES } from "./usage-routes";

type OnRequest = (gate: Gate, actor: Actor, input: { id: string }, caller: Caller) => Promise<RequestView>;

/** For an operation on one request: its input is the body's fields and the path's id. */
function onRequest(operation: OnRequest): Pick<Route, "answers" | "handle"> {
  return {
    answers: "request",
    handle: async (asked) => ({
      view: await operation(asked.gate, asked.actor, await fieldsOf(asked, "id"), asked.caller),
    }),
  };
}

export const ROUTES: Route[] = [
  {
    method: "POST",
    path: "/requests",
    name: "submitRequest",
    summary: "Ask to take an action (agents)",
    body: submissionBody,
    answers: "request",
    submits: true,
    async handle({ gate, actor, body, idempotencyKey, caller }) {
      const { request, how, claimed } = await submitRequest(gate, actor, { body, idempotencyKey }, caller);
      const json = renderRequest(request, { joined: how === "joined" || undefined, claimed });
      return { status: how === "recorded" ? 201 : 200, json };
    },
  },
  {
    method: "GET",
    path: "/requests",
    name: "listRequests",
    summary: "List requests, newest first; an agent sees its own",
    query: requestQuery,
    answers: "requests",
    handle: async ({ gate, actor, query }) => ({ view: await listRequests(gate, actor, query) }),
  },
  {
    method: "GET",
    path: "/requests/:id",
    name: "getRequest",
    summary: "Read a request, or wait for it",
    ...onRequest(getRequest),
  },
  {
    method: "POST",
    path: "/requests/:id/decision",
    name: "decideRequest",
    summary: "Approve, with or without an edit, or reject (reviewers and admins)",
    body: decisionBody,
    ...onRequest(decideRequest),
  },
  {
    method: "POST",
    path: "/decisions",
    name: "decideRequests",
    summary: "Approve or reject up to 200 requests, each by its own digest (reviewers and admins)",
    query: NO_QUERY,
    body: decisionsBody,
    answers: "decisions",
    handle: async ({ gate, actor, body }) => ({
      view: await decideRequests(gate, actor, body === "" ? {} : parseBody(body)),
    }),
  },
  {
    method: "POST",
    path: "/requests/:id/cancel",
    name: "cancelRequest",
    summary: "Withdraw a request that has not started",
    ...onRequest(cancelRequest),
  },
  {
    method: "POST",
    path: "/requests/:id/claim",
    name: "claimRequest",
    summary: "Take an approved action to run it (agents)",
    body: claimBody,
    ...onRequest(claimRequest),
  },
  {
    method: "POST",
    path: "/requests/:id/result",
    name: "reportResult",
    summary: "Report what came of a claimed action (agents)",
    body: resultBody,
    ...onRequest(reportResult),
  },
  {
    method: "POST",
    path: "/requests/:id/resolve",
    name: "resolveRequest",
    summary: "Settle a failed, unknown or unverified request (reviewers and admins)",
    body: resolutionBody,
    ...onRequest(resolveRequest),
  },
  {
    method: "POST",
    path: "/requests/:id/erase",
    name: "eraseRequest",
    summary: "Erase the contents of a request that has ended (admins)",
    body: erasureBody,
    answers: "erasure",
    handle: async (asked) => ({ view: await eraseRequest(asked.gate, asked.actor, await fieldsOf(asked, "id")) }),
  },
  ...ERASURE_ROUTES,
  ...RUN_ROUTES,
  ...CREDENTIAL_ROUTES,
  ...GRANT_ROUTES,
  ...JOB_ROUTES,
  ...USAGE_ROUTES,
  {
    method: "GET",
    path: "/audit",
    name: "listAudit",
    summary: "List audit entries, newest first (people)",
    query: auditQuery,
    answers: "entries",
    handle: async ({ gate, actor, query }) => ({ view: await listAudit(gate, actor, query) }),
  },
  {
    method: "GET",
    path: "/audit/export",
    name: "exportAudit",
    summary: "Stream the audit log with its contents, oldest first (people)",
    query: exportQuery,
    answers: "export",
    handle: async ({ gate, actor, query }) => ({
      type: query.format === "csv" ? "text/csv; charset=utf-8" : "application/x-ndjson",
      stream: await exportAudit(gate, actor, query),
    }),
  },
];
