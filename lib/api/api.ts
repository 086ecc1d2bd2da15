import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { unescape as decode } from "node:querystring";
import type { ParamIndexMap } from "hono/router";
import { RegExpRouter } from "hono/router/reg-exp-router";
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

interface Exchange {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
  /** The one value in the path, if the route has one. */
  id: string;
  search: string;
}

type Handler = (exchange: Exchange) => Promise<void>;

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

async function serve(gate: Gate, route: Route, { incoming, outgoing, id, search }: Exchange): Promise<void> {
  const actor = await authenticate(gate, bearerOf(incoming), route.submits);
  const query = search ? queryOf(search, (route.query ?? waitQuery).shape) : {};
  const waitSeconds = search && !route.query ? parseInput(waitQuery, query).wait : 0;
  if (search && route.query) parseInput(route.query, query);
  const reply = await route.handle({
    gate,
    actor,
    id,
    query,
    body: route.method === "GET" ? "" : await readBody(incoming),
    // The standard quotes the value; most clients do not.
    idempotencyKey: (incoming.headers["idempotency-key"] as string | undefined)?.replace(/^"(.*)"$/, "$1"),
    caller: callerOf(outgoing, waitSeconds * SECOND),
  });
  if (typeof reply === "string") sendJson(outgoing, 200, reply);
  else if ("json" in reply) sendJson(outgoing, reply.status, reply.json);
  else await sendStream(outgoing, reply.type, reply.stream);
}

/**
 * Everything under `/api/v1`. Hono finds the route, and the answer is written straight to the socket: a web Request
 * and Response for each would cost as much as judging it.
 */
export function createApi(gate: Gate, report: (error: unknown) => void): RequestListener {
  const router = new RegExpRouter<Handler>();
  const openToAll = (path: string, answer: () => Promise<unknown>): void =>
    router.add("GET", API_ROOT + path, async ({ outgoing }) => sendJson(outgoing, 200, JSON.stringify(await answer())));
  openToAll("/health", () => checkHealth(gate));
  openToAll("/openapi.json", async () => openApiDocument(gate.publicUrl));
  openToAll("/policy.schema.json", async () => (await import("@/lib/policy/json-schema")).policySchema());
  for (const route of ROUTES)
    router.add(route.method, API_ROOT + route.path, (exchange) => serve(gate, route, exchange));

  const refuse = (method: string, path: string, outgoing: ServerResponse): void => {
    const allowed = ["GET", "POST", "PUT"].filter((other) => router.match(other, path)[0].length > 0).join(", ");
    if (allowed !== "") outgoing.setHeader("allow", allowed);
    sendProblem(
      outgoing,
      allowed === ""
        ? new Problem("not_found", `There is no route ${shorten(path, 100)}; see ${API_ROOT}/openapi.json.`)
        : new Problem("method_not_allowed", `This route takes ${allowed}, not ${method}.`),
    );
  };

  return (incoming, outgoing) => {
    const { method = "", url = "" } = incoming;
    const mark = url.indexOf("?");
    const path = mark < 0 ? url : url.slice(0, mark);
    const [[found], values] = router.match(method === "HEAD" ? "GET" : method, path);
    if (!found) return refuse(method, path, outgoing);
    const { id, run = id } = found[1] as ParamIndexMap;
    const value = run === undefined ? "" : decode(values?.[run] ?? "");
    found[0]({ incoming, outgoing, id: value, search: url.slice(path.length) }).catch((error) => {
      const callerLeft = (error as NodeJS.ErrnoException).code === "ERR_STREAM_PREMATURE_CLOSE";
      if (callerLeft) return;
      const problem = problemOf(error, report);
      if (!outgoing.headersSent) sendProblem(outgoing, problem);
    });
  };
}
