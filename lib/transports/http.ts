import { errors } from "undici";
import type { HttpConnector } from "@/lib/model/types/call";
import { type Channel, type Interruption, outcome, unanswered } from "./channel";
import { httpOutcome, rawBody } from "./http-answer";
import { endpointBuilder } from "./http-endpoint";
import { exchange, openConnections } from "./http-pool";
import { requestBuilder } from "./http-request";
import type { Redactor } from "./redactor";
import { hostOf, misconfigured } from "./secrets";

const REFUSED_BY_UNDICI = new Set([
  "UND_ERR_INVALID_ARG",
  "UND_ERR_NOT_SUPPORTED",
  "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH",
]);

export function openHttp(connector: HttpConnector, address: URL, env: NodeJS.ProcessEnv, redactor: Redactor): Channel {
  const { name } = connector;
  const requestFor = (connector.endpoint ? endpointBuilder : requestBuilder)(connector, address, env);
  const { pool, connect, close } = openConnections(address, connector.timeoutMs);
  return {
    async send(call, options, limit) {
      const ending = await exchange(pool, requestFor(call, options.idempotencyKey ?? options.requestId), limit);
      if ("status" in ending)
        return httpOutcome(name, ending, options, redactor, await options.readApart?.(rawBody(ending)));
      const { cause, sent } = ending;
      if (!sent && cause instanceof errors.UndiciError && REFUSED_BY_UNDICI.has(cause.code)) {
        throw misconfigured(connector, `HTTP does not allow this request (${cause.message})`, "");
      }
      return unanswered(name, cause, sent);
    },
    probe: (limit) =>
      new Promise((resolve) => {
        const { host, protocol, port } = address;
        const end = (cause: Error | Interruption | null): void => {
          socket.destroy();
          const how = protocol === "https:" ? " and has a valid certificate" : ", without TLS";
          resolve(
            cause ? unanswered(name, cause, false) : outcome("success", null, `${name} accepts connections${how}.`),
          );
        };
        const socket = connect({ host, hostname: hostOf(address), protocol, port }, (...[error]) => end(error));
        limit.onReached = end;
      }),
    close,
  };
}
