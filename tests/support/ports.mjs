import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  // A connection that the server has ended lingers for a minute, in which the system gives the port to nobody else.
  await once(connect(port, "127.0.0.1").resume(), "close");
  await new Promise((resolve) => server.close(resolve));
  return port;
}
