import type { IncomingMessage, ServerResponse } from "node:http";
import type { Capacity } from "@/lib/api/capacity";
import { Visit } from "@/lib/api/visit";
import { LARGE_BYTES, sendText } from "@/lib/api/wire";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import type { PageListener } from "./pages";
import { addressList, sourceOf } from "./sources";

/** Rendering a page is as much work as this many calls of the API. */
const PAGE_WEIGHT = 32;
const FORM_WITHIN_MS = 5 * SECOND;
const REMEMBERED_COOKIES = 1000;

const SESSION_COOKIE = /(?:^|; *)((?:__Host-)?holdpoint-[\da-f]{8}\.session)=([\w.-]+)/g;
const EXPORT_PATH = /^[^?]*\/export(\?|$)/;

/** The session that a request's cookie holds, if this installation made the cookie. It grants nothing but a turn. */
function sessionReader(secret: string): (incoming: IncomingMessage) => Promise<string | undefined> {
  const known = new Map<string, string>();
  return async ({ headers }) => {
    // Other installations on this host have cookies too.
    const cookies = [...(headers.cookie ?? "").matchAll(SESSION_COOKIE)].slice(0, 8);
    for (const [, , token = ""] of cookies) if (known.has(token)) return known.get(token);
    for (const [, salt = "", token = ""] of cookies) {
      const { decode } = await import("next-auth/jwt");
      const session = (await decode({ token, secret, salt }).catch(() => null))?.sub;
      if (!session) continue;
      if (known.size >= REMEMBERED_COOKIES) known.clear();
      known.set(token, session);
      return session;
    }
  };
}

/** Calls back just before the status and headers are written, with the status, and writes the one it returns. */
function beforeHead(outgoing: ServerResponse, choose: (status: number) => number): void {
  const writeHead = outgoing.writeHead.bind(outgoing) as (...inputs: unknown[]) => ServerResponse;
  outgoing.writeHead = (status: number, ...rest: unknown[]) => writeHead(choose(status), ...rest);
}

/** Next's own limit is one for all forms, and must let a whole edited payload through. */
function limitStrangersForm(incoming: IncomingMessage): void {
  if (Number(incoming.headers["content-length"]) > LARGE_BYTES)
    throw new Problem("too_large", "Sign in first: until then a form may have 32 KiB.");
  let size = 0;
  // For a body in chunks. Unlike `on`, this does not start the flow before Next reads.
  incoming.prependListener("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > LARGE_BYTES) incoming.destroy();
  });
}

/**
 * Lets requests through to the pages as there is room, those of signed-in people apart from everyone else's, who
 * take turns by where they come from. `outages` counts how often a page has found the database down.
 */
export function inTurns(
  pages: PageListener,
  capacity: Capacity,
  { secret, trustedProxies }: { secret: string; trustedProxies: string[] },
  outages: () => number,
): PageListener {
  const proxies = addressList(trustedProxies);
  const sessionOf = sessionReader(secret);

  async function admit(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "", url = "", headers } = incoming;
    const source = sourceOf(incoming, proxies);
    // The pages count wrong passwords by it, so a client may not choose it.
    headers["x-forwarded-for"] = source;
    const session = await sessionOf(incoming);
    if (!session) limitStrangersForm(incoming);
    const size = headers["transfer-encoding"] ? MAX_BODY_BYTES : Number(headers["content-length"] ?? 0);
    // Forms have a room of their own, so that the sign-in page still loads while passwords are being guessed.
    const visit = session
      ? new Visit(capacity.people, session, outgoing)
      : new Visit(method === "POST" ? capacity.visitorsForms : capacity.visitors, source, outgoing);
    let deadline: NodeJS.Timeout | undefined;
    try {
      if (session && size > LARGE_BYTES) await visit.carry(size);
      else if (session && EXPORT_PATH.test(url)) await visit.carry(MAX_BODY_BYTES);
      await visit.work(url.startsWith("/_next/static/") ? PAGE_WEIGHT / 8 : PAGE_WEIGHT);
      // Next reads the body itself, during the turn.
      if (!session && size > 0) deadline = setTimeout(() => incoming.complete || outgoing.destroy(), FORM_WITHIN_MS);
      const before = outages();
      beforeHead(outgoing, (status) => {
        // What follows may be a stream that stays open for hours.
        visit.rest();
        // Next knows no other status for a page that has thrown.
        if (status !== 500 || outages() === before) return status;
        outgoing.setHeader("retry-after", 1);
        return 503;
      });
      await pages(incoming, outgoing);
    } finally {
      clearTimeout(deadline);
      visit.end();
    }
  }

  return (incoming, outgoing) =>
    admit(incoming, outgoing).catch((error) => {
      if (!(error instanceof Problem)) throw error;
      sendText(outgoing, error.toJSON());
    });
}
