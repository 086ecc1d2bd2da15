import type { RequestListener } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { parseInput } from "@/lib/model/input";
import { shorten } from "@/lib/model/json";
import { Problem, problemOf } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { checkHealth } from "@/lib/operations/installation/health";
import type { Gate } from "@/lib/records/gate";
import { openApiDocument } from "./openapi";
import { API_ROOT, type Route, waitQuery } from "./route";
import { ROUTES } from "./routes";
import { bearerOf, callerOf, readBody, sendJson, sendProblem, sendStream } from "./wire";

type Exchange = Context<{ Bindings: HttpBindings }>;

/** A known parameter without a value was left blank by a form or a template. An unknown one stays, to be refused. */
function queryOf(search: string, known: object): Record<string, string> {
  const query = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(search)) {
    if (query.has(name))
      throw new Problem("invalid_input", `The parameter ${shorten(name, 60)} is given more than once.`);
    query.set(name, value);
  }
  return Object.fromEntries([...query].filter(([name, value]) => value !== "" || !Object.hasOwn(known, name)));
}

async function serve(gate: Gate, route: Route, context: Exchange): Promise<Response> {
  const { incoming, outgoing } = context.env;
  const actor = await authenticate(gate, bearerOf(incoming), route.submits);
  const search = /\?.*/.exec(incoming.url ?? "")?.[0];
  const query = search ? queryOf(search, (route.query ?? waitQuery).shape) : {};
  const waitSeconds = search && !route.query ? parseInput(waitQuery, query).wait : 0;
  if (search && route.query) parseInput(route.query, query);
  const reply = await route.handle({
    gate,
    actor,
    id: route.submits ? "" : (context.req.param("id") ?? context.req.param("run") ?? ""),
    query,
    body: route.method === "GET" ? "" : await readBody(incoming),
    // The standard quotes the value; most clients do not.
    idempotencyKey: (incoming.headers["idempotency-key"] as string | undefined)?.replace(/^"(.*)"$/, "$1"),
    caller: callerOf(outgoing, waitSeconds * SECOND),
  });
  if (typeof reply === "string") sendJson(outgoing, 200, reply);
  else if ("json" in reply) sendJson(outgoing, reply.status, reply.json);
  else await sendStream(outgoing, reply.type, reply.stream);
  return RESPONSE_ALREADY_SENT;
}

/** Everything under `/api/v1`. Answers are written straight to the socket, which spares a web Response each. */
export function createApi(gate: Gate, report: (error: unknown) => void): RequestListener {
  const app = new Hono<{ Bindings: HttpBindings }>().basePath(API_ROOT);
  const openToAll = (path: string, answer: () => Promise<unknown>): void =>
    void app.get(path, async (context) => {
      sendJson(context.env.outgoing, 200, JSON.stringify(await answer()));
      return RESPONSE_ALREADY_SENT;
    });
  openToAll("/health", () => checkHealth(gate));
  openToAll("/openapi.json", async () => openApiDocument(gate.publicUrl));
  openToAll("/policy.schema.json", async () => (await import("@/lib/policy/json-schema")).policySchema());
  for (const route of ROUTES) app.on(route.method, route.path, (context) => serve(gate, route, context));

  const fail = (error: unknown, { env: { outgoing } }: Exchange): Response => {
    const callerLeft = (error as NodeJS.ErrnoException).code === "ERR_STREAM_PREMATURE_CLOSE";
    if (callerLeft) return RESPONSE_ALREADY_SENT;
    const problem = problemOf(error, report);
    if (!outgoing.headersSent) sendProblem(outgoing, problem);
    return RESPONSE_ALREADY_SENT;
  };
  app.onError(fail);
  app.notFound((context) => {
    const { method, path } = context.req;
    const allowed = ["GET", "POST", "PUT"].filter((other) => app.router.match(other, path)[0].length > 0).join(", ");
    if (allowed === "")
      return fail(
        new Problem("not_found", `There is no route ${shorten(path, 100)}; see ${API_ROOT}/openapi.json.`),
        context,
      );
    context.env.outgoing.setHeader("allow", allowed);
    return fail(new Problem("method_not_allowed", `This route takes ${allowed}, not ${method}.`), context);
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
