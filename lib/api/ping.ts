import type { IncomingMessage, RequestListener } from "node:http";
import { MIMEType } from "node:util";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { Problem, problemOf } from "@/lib/model/problem";
import { PING_BODY_LIMIT, type Ping, receivePing } from "@/lib/operations/jobs/ping";
import type { Gate } from "@/lib/records/gate";
import { PING_ROOT } from "@/lib/records/jobs/views";
import type { Capacity } from "./capacity";
import { Visit } from "./visit";
import { sendText } from "./wire";

const METHODS = ["GET", "HEAD", "POST"];
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** More than is stored, also in UTF-16, so that a secret that lies across the limit is still recognised. */
const READ_BYTES = 4 * PING_BODY_LIMIT;

/** A ping is as much work as this many calls of the API. */
const PING_WEIGHT = 8;

export function isPing({ url }: IncomingMessage): boolean {
  return url?.startsWith(`${PING_ROOT}/`) === true;
}

/** A header that cannot be read must not cost a job its ping. */
function declaredCharset({ headers }: IncomingMessage): string | undefined {
  try {
    const charset = new MIMEType(headers["content-type"] ?? "").params.get("charset") ?? "";
    return normalizeEncoding(charset) ?? undefined;
  } catch {
    return undefined;
  }
}

/** A long log must not cost a job its success, so the rest is read and thrown away. */
async function readStart(incoming: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming) {
      if (size < READ_BYTES) chunks.push(chunk);
      size += chunk.length;
    }
  } catch {
    throw new Problem("invalid_input", "The connection ended before the body did.");
  }
  // As in a browser, a byte order mark wins over the declared charset.
  return legacyHookDecode(Buffer.concat(chunks), declaredCharset(incoming));
}

function signalOf(suffix: string): Ping["signal"] {
  if (suffix === "") return "success";
  if (suffix === "start" || suffix === "fail" || suffix === "log") return suffix;
  if (/^\d{1,3}$/.test(suffix) && Number(suffix) <= 255) return Number(suffix);
  throw new Problem("invalid_input", "A ping URL ends with nothing, /start, /fail, /log or an exit code up to 255.");
}

function pingOf(incoming: IncomingMessage): Ping {
  const [, token = "", suffix = "", search] = /^\/\w+\/([^/?]*)\/?([^?]*)(.*)/.exec(incoming.url ?? "") ?? [];
  if (!UUID.test(token)) throw new Problem("not_found", "No job has this ping URL.");
  const rid = new URLSearchParams(search).get("rid") ?? undefined;
  if (rid !== undefined && !UUID.test(rid)) throw new Problem("invalid_input", "rid must be a UUID.");
  return { token: token.toLowerCase(), signal: signalOf(suffix), rid, readBody: () => readStart(incoming) };
}

/** `/ping/…`, in the words of the Healthchecks protocol. The path is a credential, and is never logged or echoed. */
export function createPing(gate: Gate, capacity: Capacity, report: (error: unknown) => void): RequestListener {
  return async (incoming, outgoing) => {
    outgoing.setHeader("ping-body-limit", PING_BODY_LIMIT);
    let visit: Visit | undefined;
    try {
      if (!METHODS.includes(incoming.method ?? "")) {
        outgoing.setHeader("allow", METHODS.join(", "));
        throw new Problem("method_not_allowed", "A ping is a GET, a HEAD or a POST.");
      }
      const ping = pingOf(incoming);
      visit = new Visit(capacity.keyless, ping.token, outgoing);
      await visit.work(PING_WEIGHT);
      await receivePing(gate, ping);
      sendText(outgoing, { status: 200, detail: "OK" });
    } catch (error) {
      sendText(outgoing, problemOf(error, report).toJSON());
    } finally {
      visit?.end();
    }
  };
}
