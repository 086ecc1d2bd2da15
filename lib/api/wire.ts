import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { Problem, type ProblemData } from "@/lib/model/problem";

type Words = Pick<ProblemData, "status" | "detail" | "retryAfterSeconds">;

const utf8 = new TextDecoder("utf-8", { fatal: true });

function tooLarge(): Problem {
  return new Problem("too_large", `The body is larger than 4 MiB (${MAX_BODY_BYTES} bytes). Nothing was stored.`);
}

export function bearerOf({ headers }: IncomingMessage): string {
  const secret = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (!secret)
    throw new Problem("unauthenticated", "Send an agent's key or a person's token as `Authorization: Bearer …`.");
  return secret;
}

/** Up to this size, a body needs no room of its own. */
export const LARGE_BYTES = 32 * 1024;

/**
 * The whole body as text. A large one is read once `makeRoom` has resolved. If that fails, or past the limit, it is
 * refused at once, and the rest is read and thrown away.
 */
export function readBody(incoming: IncomingMessage, makeRoom: (size: number) => Promise<void>): Promise<string> {
  return new Promise((resolve, reject) => {
    const announced = Number(incoming.headers["content-length"]);
    if (announced > MAX_BODY_BYTES) return reject(tooLarge());
    const cutOff = (): void => reject(new Problem("invalid_json", "The connection ended before the body did."));
    if (incoming.destroyed) return cutOff();
    let chunks: Buffer[] | null = [];
    let size = 0;
    let room: Promise<unknown> | undefined;
    const refuse = (error: unknown): void => {
      chunks = null;
      reject(error);
    };
    const awaitRoom = (size: number): void => {
      incoming.pause();
      room = makeRoom(size)
        .catch(refuse)
        .then(() => incoming.resume());
    };
    // The call must not end while it is in line, or the room that it gets would never be given back.
    const afterRoom = (settle: () => void) => (): void => void (room ? room.then(settle) : settle());
    const decode = (): void => {
      try {
        if (chunks) resolve(utf8.decode(Buffer.concat(chunks.splice(0))));
      } catch {
        reject(new Problem("invalid_json", "The body is not UTF-8 text."));
      }
    };
    if (announced > LARGE_BYTES) awaitRoom(announced);
    incoming.on("error", afterRoom(cutOff)).on("end", afterRoom(decode));
    incoming.on("data", (chunk: Buffer) => {
      size += chunk.length;
      chunks?.push(chunk);
      if (size > LARGE_BYTES && !room) awaitRoom(MAX_BODY_BYTES);
      else if (size > MAX_BODY_BYTES && chunks) refuse(tooLarge());
    });
  });
}

export function sendJson(outgoing: ServerResponse, status: number, text: string, type = "application/json"): void {
  outgoing.writeHead(status, {
    "content-type": type,
    "content-length": Buffer.byteLength(text),
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  outgoing.end(text);
}

/** Reads only as fast as the caller takes it. A fault on the way cuts the connection, so no part passes for the whole. */
export async function sendStream(outgoing: ServerResponse, type: string, pieces: AsyncIterable<string>): Promise<void> {
  outgoing.writeHead(200, { "content-type": type, "cache-control": "no-store", "x-content-type-options": "nosniff" });
  await pipeline(outgoing.req.method === "HEAD" ? [] : pieces, outgoing);
}

/** RFC 9457. */
export function sendProblem(outgoing: ServerResponse, problem: Problem): void {
  const data = problem.toJSON();
  if (data.retryAfterSeconds) outgoing.setHeader("retry-after", data.retryAfterSeconds);
  if (data.status === 401) outgoing.setHeader("www-authenticate", 'Bearer realm="holdpoint"');
  sendJson(
    outgoing,
    data.status,
    JSON.stringify({ type: `urn:holdpoint:problem:${data.code}`, ...data }),
    "application/problem+json",
  );
}

/** For those who read no JSON: a script that pings, or a browser. */
export function sendText(outgoing: ServerResponse, { status, detail, retryAfterSeconds }: Words): void {
  if (retryAfterSeconds) outgoing.setHeader("retry-after", retryAfterSeconds);
  sendJson(outgoing, status, detail, "text/plain; charset=utf-8");
}
