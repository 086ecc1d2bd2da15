import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { unescape as decode } from "node:querystring";
import type { ParamIndexMap } from "hono/router";
import { RegExpRouter } from "hono/router/reg-exp-router";
import { parseInput } from "@/lib/model/input";
import { MAX_BODY_BYTES, shorten } from "@/lib/model/json";
import { Problem, problemOf } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { checkHealth } from "@/lib/operations/installation/health";
import { maskRefusal, maskView } from "@/lib/records/credentials/mask-view";
import type { Gate } from "@/lib/records/gate";
import { renderRequest, renderRequests, renderRun } from "@/lib/records/requests/render";
import type { Capacity } from "./capacity";
import { openApiDocument } from "./openapi";
import { API_ROOT, type Route, waitQuery } from "./route";
import { ROUTES } from "./routes";
import { Visit } from "./visit";
import { bearerOf, sendJson, sendProblem, sendStream } from "./wire";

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

/** Answers that may be megabytes long, which nobody knows before they are made. */
const LONG_ANSWERS = new Set<Route["answers"]>(["requests", "run", "entries", "export", "csv"]);

/** These views hold JSON text, which goes into the answer digit for digit. */
const RENDERERS: Partial<Record<Route["answers"], (view: never) => string>> = {
  request: renderRequest,
  requests: renderRequests,
  run: renderRun,
};

let gathering: Promise<void> | undefined;

/** Calls that arrive in one turn of the event loop take each step together, while its code is in the processor's cache. */
function endOfTurn(): Promise<void> {
  gathering ??= new Promise(setImmediate).then(() => {
    gathering = undefined;
  });
  return gathering;
}

async function serve(gate: Gate, capacity: Capacity, route: Route, exchange: Exchange): Promise<void> {
  const { incoming, outgoing, id, search } = exchange;
  await endOfTurn();
  const actor = await authenticate(gate, bearerOf(incoming), route.submits);
  const query = search ? queryOf(search, (route.query ?? waitQuery).shape) : {};
  const waitSeconds = search && !route.query ? parseInput(waitQuery, query).wait : 0;
  if (search && route.query) parseInput(route.query, query);
  const visit = capacity.visit(actor, outgoing);
  try {
    const reads = route.method === "GET";
    if (reads && LONG_ANSWERS.has(route.answers)) await visit.carry(MAX_BODY_BYTES);
    const body = reads ? "" : await visit.read();
    // Thousands of agents may renew their waits in one moment, and have said that they have time.
    const turn = visit.work(1, waitSeconds > 0 ? "when stuck" : "when crowded");
    if (turn) await turn;
    const reply = await route.handle({
      gate,
      actor,
      id,
      query,
      body,
      // The standard quotes the value; most clients do not.
      idempotencyKey: (incoming.headers["idempotency-key"] as string | undefined)?.replace(/^"(.*)"$/, "$1"),
      caller: visit.caller(waitSeconds * SECOND, !reads && actor.kind !== "agent"),
    });
    if ("view" in reply) {
      const view = actor.kind === "agent" ? reply.view : await maskView(gate, reply.view);
      sendJson(outgoing, 200, (RENDERERS[route.answers] ?? JSON.stringify)(view as never));
    } else if ("json" in reply) sendJson(outgoing, reply.status, reply.json);
    else await sendStream(outgoing, reply.type, reply.stream);
  } catch (error) {
    throw actor.kind === "agent" ? error : await maskRefusal(gate, error);
  } finally {
    visit.end();
  }
}

/**
 * Everything under `/api/v1`. Hono finds the route, and the answer is written straight to the socket: a web Request
 * and Response for each would cost as much as judging it.
 */
export function createApi(gate: Gate, capacity: Capacity, report: (error: unknown) => void): RequestListener {
  const router = new RegExpRouter<Handler>();
  const openToAll = (path: string, weight: number, answer: () => Promise<string>): void =>
    router.add("GET", API_ROOT + path, async ({ outgoing }) => {
      const visit = new Visit(capacity.keyless, path, outgoing);
      try {
        await visit.work(weight);
        sendJson(outgoing, 200, await answer());
      } finally {
        visit.end();
      }
    });
  let document: string | undefined;
  let schema: string | undefined;
  openToAll("/health", 2, async () => JSON.stringify(await checkHealth(gate)));
  openToAll("/openapi.json", 16, async () => (document ??= JSON.stringify(openApiDocument(gate.publicUrl))));
  openToAll(
    "/policy.schema.json",
    16,
    async () => (schema ??= JSON.stringify((await import("@/lib/policy/json-schema")).policySchema())),
  );
  for (const route of ROUTES)
    router.add(route.method, API_ROOT + route.path, (exchange) => serve(gate, capacity, route, exchange));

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
