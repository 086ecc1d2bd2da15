import { request as forward } from "node:http";
import { makeCertificate } from "@/tests/transports/fixtures";
import { startServer } from "./server";
import { startHttpTarget } from "./targets";

/** Like an unconfigured nginx, the proxy sends the inner address as the host and adds no forwarding header. */
export async function startBehindProxy(scheme, env) {
  const proxy = await startHttpTarget(
    (_request, response, { method, url, headers, body }) => {
      const options = { method, headers: { ...headers, host: new URL(server.url).host } };
      const onward = forward(server.url + url, options, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      });
      onward.on("error", () => response.destroy()).end(body);
      response.on("close", () => onward.destroy());
    },
    scheme === "https" ? makeCertificate() : undefined,
  );
  const server = await startServer({ env: { ...env, HOLDPOINT_URL: proxy.url } });
  return { ...server, url: proxy.url, stop: () => proxy.close().then(server.stop) };
}
