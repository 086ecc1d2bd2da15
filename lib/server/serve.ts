import { once, setMaxListeners } from "node:events";
import { mkdir } from "node:fs/promises";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createApi } from "@/lib/api/api";
import { Capacity, LIMITS, type Limits } from "@/lib/api/capacity";
import { createPing, isPing } from "@/lib/api/ping";
import { API_ROOT } from "@/lib/api/route";
import { Problem } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { offerSetup } from "@/lib/operations/identity/offer-setup";
import { requireWayIn } from "@/lib/operations/identity/require-way-in";
import { announceServer } from "@/lib/operations/installation/announce";
import { tendUpstreams } from "@/lib/operations/tools/tend";
import { closeGate, type Gate, openGate } from "@/lib/records/gate";
import { createTransports, type Transports } from "@/lib/transports/transports";
import { watchClock } from "./clock-watch";
import { tendConnections } from "./connections";
import { publishHandle } from "./handle";
import type { Log } from "./log";
import { operationsFor } from "./operations";
import { inTurns } from "./page-turns";
import { pageUpdates } from "./page-updates";
import type { PageListener } from "./pages";
import { readProvider } from "./provider-settings";
import { guardAgainstRollback } from "./rollback-guard";
import { localUrl, type Settings } from "./settings";
import { Workers } from "./workers";

export interface Running {
  gate: Gate;
  /** Where it listens, which behind a proxy is not its public address. */
  url: string;
  /** The one-time link that creates the admin, while there is none. */
  setupLink: string | null;
  /** Finishes the calls in flight, answers those who wait, and closes. */
  stop(): Promise<void>;
}

export interface ServeOptions {
  settings: Settings;
  log: Log;
  openPages(host: string, port: number, publicUrl: string | undefined): Promise<PageListener>;
  /** The real ones, unless a test gives its own. */
  transports?: Transports;
  choreApart?: Gate["choreApart"];
  studyApart?: Gate["studyApart"];
  now?: () => number;
  limits?: Limits;
}

/** How long answers that are on their way may take once everything else has stopped. */
const LAST_ANSWERS_MS = 2 * SECOND;
const TEND_MS = 500;
/** Where a global install puts the command; a project's is in `.bin`. */
const GLOBAL_COMMAND = /\/bin\/holdpoint$/;
const MCP_PATH = /^\/mcp\/?(\?|$)/;
const METRICS_PATH = /^\/metrics(\?|$)/;

async function listen(server: Server, { host, port }: Settings): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === "EADDRINUSE" ? "another program uses that port" : message;
    throw new Problem("invalid_input", `Cannot listen on ${host}:${port}: ${why}. Set PORT or HOLDPOINT_HOST.`);
  }
  return (server.address() as AddressInfo).port;
}

async function closeServer(server: Server, closed: Promise<unknown>): Promise<void> {
  const sweeper = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), LAST_ANSWERS_MS);
  await closed;
  clearInterval(sweeper);
  clearTimeout(deadline);
}

/** One process: the API, the pages and the workers. */
export async function serve({
  settings,
  log,
  openPages,
  transports = createTransports(settings.env),
  choreApart,
  studyApart,
  now,
  limits = LIMITS,
}: ServeOptions): Promise<Running> {
  const { location, passwords, signingFiles, dataFolder } = settings;
  const provider = readProvider(settings.env);
  const gate = await openGate({ location, transports, now, passwords, provider, signingFiles, dataFolder });
  gate.choreApart = choreApart;
  gate.studyApart = studyApart;
  // Longer than the minute for which proxies keep an idle connection, so that they close it and we do not.
  const server = createServer({
    keepAliveTimeout: 65 * SECOND,
    headersTimeout: 20 * SECOND,
    requestTimeout: 120 * SECOND,
    connectionsCheckingInterval: 5 * SECOND,
  });
  let arrivals = 0;
  server.on("connection", () => arrivals++);
  const capacity = new Capacity(limits, () => arrivals);
  const workers = new Workers(gate, log.fault);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let tending: NodeJS.Timeout | undefined;
  let saveLogEnd: (() => Promise<void>) | undefined;
  let mcp: Promise<typeof import("@/lib/mcp/endpoint")> | undefined;

  /** The MCP SDK is loaded by the first client, which keeps start-up quick. */
  const serveMcp: PageListener = async (incoming, outgoing) => {
    mcp ??= import("@/lib/mcp/endpoint");
    await (await mcp).serveMcp(gate, capacity, log.fault, incoming, outgoing);
  };

  const serveMetrics: PageListener = async (incoming, outgoing) =>
    (await import("@/lib/api/metrics")).serveMetrics(gate, log.fault, incoming, outgoing);

  async function stop(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    stopping.abort();
    clearInterval(tending);
    await workers.stop();
    gate.changes.release();
    await closeServer(server, closed);
    await saveLogEnd?.().catch(log.fault);
    await closeGate(gate);
  }

  /** It listens first, because the port may be the system's choice; what arrives meanwhile waits for this. */
  async function start(): Promise<{ running: Running; route: RequestListener }> {
    // A node on PostgreSQL can work without the folder, and then warns that it cannot record the end of the log.
    await mkdir(dataFolder, { recursive: true, mode: 0o700 }).catch(() => {});
    saveLogEnd = await guardAgainstRollback(gate, dataFolder, log.logger);
    await requireWayIn(gate);
    const port = await listen(server, settings);
    const url = localUrl(settings.host, port);
    gate.publicUrl = settings.publicUrl ?? url;
    const { cookieSecret } = await announceServer(gate);
    let outages = 0;
    publishHandle({
      operations: operationsFor(gate, (error) => {
        if (error instanceof Problem && error.code === "unavailable") outages++;
        log.fault(error);
      }),
      publicUrl: gate.publicUrl,
      publicUrlIsSet: settings.publicUrl !== undefined,
      commandsNeedNpx: !GLOBAL_COMMAND.test(process.argv[1] ?? ""),
      cookieSecret,
      passwords,
      provider,
      warn: (facts, message) => log.logger.warn(facts, message),
      watch: pageUpdates(gate),
      stopping: stopping.signal,
    });
    const api = createApi(gate, capacity, log.fault);
    const ping = createPing(gate, capacity, log.fault);
    const pages = inTurns(
      await openPages(settings.host, port, settings.publicUrl),
      capacity,
      { secret: cookieSecret, trustedProxies: settings.trustedProxies },
      () => outages,
    );
    gate.changes.listen(log.changed);
    // What expired while no server ran must not be shown as waiting.
    await sweepDeadlines(gate).catch(log.fault);
    await gate.store.read.loadWaitingIndex();
    const setupLink = await offerSetup(gate);
    workers.start(saveLogEnd, watchClock(gate, dataFolder, log.logger));
    const tend = tendUpstreams(gate, (connector, detail) => log.logger.warn({ connector, detail }, "tool left out"));
    tending = setInterval(() => tend().catch((error) => stopping.signal.aborted || log.fault(error)), TEND_MS);
    return {
      running: { gate, url, setupLink, stop },
      route(incoming, outgoing) {
        if (incoming.url?.startsWith(`${API_ROOT}/`)) return api(incoming, outgoing);
        if (isPing(incoming)) return ping(incoming, outgoing);
        const path = incoming.url ?? "";
        (MCP_PATH.test(path) ? serveMcp : METRICS_PATH.test(path) ? serveMetrics : pages)(incoming, outgoing).catch(
          (error) => {
            log.fault(error);
            outgoing.destroy();
          },
        );
      },
    };
  }

  const started = start();
  let route: RequestListener = (incoming, outgoing) =>
    void started.then(
      (ready) => ready.route(incoming, outgoing),
      () => outgoing.destroy(),
    );
  tendConnections(server, limits, (incoming, outgoing) => route(incoming, outgoing));
  try {
    const ready = await started;
    route = ready.route;
    return ready.running;
  } catch (error) {
    await stop();
    throw error;
  }
}
