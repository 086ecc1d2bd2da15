import type { RequestListener, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Limits } from "@/lib/api/capacity";
import { SECOND } from "@/lib/model/time";

interface Connection {
  answering: ServerResponse | null;
  /** Its pipelined requests. */
  behind: number;
  restUntil: number;
}

/** Beyond this many error answers in a second, each further one makes its connection rest. */
const FREE_ERRORS = 500;
/** As long as `Retry-After` asks for, so a client that heeds it never notices. */
const REST_MS = SECOND;

/**
 * Hands a server's requests to `route`, one at a time for each connection. Node itself would start all that are
 * pipelined at once, and accept connections until it has no files left.
 */
export function tendConnections(server: Server, limits: Limits, route: RequestListener): void {
  const connections = new Map<Socket, Connection>();
  let pipelined = 0;
  let errors = 0;
  let countedSince = 0;

  function forget(socket: Socket): void {
    pipelined -= connections.get(socket)?.behind ?? 0;
    connections.delete(socket);
  }

  /** Closes the oldest that is owed no answer. The limits on open calls leave plenty of those. */
  function makeWay(): void {
    for (const [socket, connection] of connections) {
      connections.delete(socket);
      connections.set(socket, connection);
      if (connection.answering?.writableEnded === false) continue;
      forget(socket);
      socket.destroy();
      return;
    }
  }

  function answered(this: ServerResponse): void {
    const connection = connections.get(this.req.socket);
    if (!connection) return;
    connection.answering = null;
    if (this.statusCode < 400) return;
    const now = performance.now();
    if (now - countedSince > SECOND) [errors, countedSince] = [0, now];
    // Clients that ask again at once would fill every turn of the event loop with refusals, however cheap.
    if (++errors > FREE_ERRORS) connection.restUntil = now + REST_MS;
  }

  function begin(connection: Connection, outgoing: ServerResponse): void {
    if (connection.restUntil > 0) {
      setTimeout(begin, Math.max(0, connection.restUntil - performance.now()), connection, outgoing);
      connection.restUntil = 0;
    } else if (!outgoing.req.socket.destroyed) {
      connection.answering = outgoing.on("finish", answered);
      route(outgoing.req, outgoing);
    }
  }

  server.on("connection", (socket) => {
    connections.set(socket, { answering: null, behind: 0, restUntil: 0 });
    socket.on("close", () => forget(socket));
    if (connections.size > limits.connections) makeWay();
  });

  server.on("request", ({ socket }, outgoing) => {
    const connection = connections.get(socket);
    if (!connection) return;
    if (outgoing.socket) return begin(connection, outgoing);
    // A refusal could be sent only after the answers before it, and Node would go on reading requests until then.
    if (pipelined >= limits.pipelined && connection.behind > 0) {
      forget(socket);
      return void socket.destroy();
    }
    pipelined++;
    connection.behind++;
    outgoing.once("socket", () =>
      setImmediate(() => {
        if (!connections.has(socket)) return;
        pipelined--;
        connection.behind--;
        begin(connection, outgoing);
      }),
    );
  });
}
