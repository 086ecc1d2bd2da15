import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type createNext from "next";
import { localUrl } from "./settings";

export type PageListener = (incoming: IncomingMessage, outgoing: ServerResponse) => Promise<void>;

const METHODS = ["GET", "HEAD", "POST"];

const SECURITY_HEADERS = {
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  // A one-time link must not leave in a Referer; `no-referrer` would also blank the Origin of our own forms.
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

function contentSecurityPolicy(): string {
  const nonce = `'nonce-${randomBytes(16).toString("base64")}'`;
  return [
    "default-src 'none'",
    `script-src 'self' ${nonce} 'strict-dynamic'`,
    `style-src 'self' ${nonce}`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Next answers 500 for a path that it cannot decode. */
function hasReadablePath(url = ""): boolean {
  try {
    return decodeURIComponent(url.replace(/\?.*/s, "")).startsWith("/");
  } catch {
    return false;
  }
}

function refuse(outgoing: ServerResponse, status: number, why: string): void {
  outgoing.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${why}\n`);
}

/** Starts Next.js on the built pages. `publicUrl` is HOLDPOINT_URL, if set. */
export async function openPages(host: string, port: number, publicUrl: string | undefined): Promise<PageListener> {
  // The bundle lies in dist/, beside the pages.
  const dir = fileURLToPath(new URL("..", import.meta.url));
  const { config } = JSON.parse(readFileSync(join(dir, ".next", "required-server-files.json"), "utf8"));
  // With the built configuration at hand, Next neither needs next.config.ts nor loads a compiler to read it.
  Object.assign(process.env, { NODE_ENV: "production", __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config) });
  // After a server action's redirect, Next fetches the next page from itself, and must not go by the public scheme.
  process.env.__NEXT_PRIVATE_ORIGIN = localUrl(host, port);
  // With one of these, next-auth would not go by the headers below, and would turn 127.0.0.1 into localhost.
  for (const name of ["AUTH_URL", "NEXTAUTH_URL", "AUTH_REDIRECT_PROXY_URL"]) delete process.env[name];
  const next: typeof createNext = createRequire(import.meta.url)("next");
  // Next takes over a server's `upgrade` event, and then leaves unanswered every request that merely offers an
  // upgrade, the API's too (Java's client offers h2c). So it gets a server that never listens.
  const app = next({ dir, hostname: host, port, httpServer: createServer() });
  // Next reports its progress on standard output, which belongs to the command's result.
  const { log } = console;
  console.log = () => {};
  await app.prepare().finally(() => Object.assign(console, { log }));
  const handle = app.getRequestHandler();
  const origin = publicUrl === undefined ? undefined : new URL(publicUrl);

  return async (incoming, outgoing) => {
    const { headers } = incoming;
    // Redirects, cookies and the origin check of server actions follow these, so a client may not choose them.
    headers.host = origin?.host ?? headers.host;
    headers["x-forwarded-host"] = headers.host;
    headers["x-forwarded-proto"] = origin?.protocol.slice(0, -1) ?? "http";
    // Next reads the nonce for its scripts from the request's copy.
    headers["content-security-policy"] = contentSecurityPolicy();
    outgoing.setHeader("content-security-policy", headers["content-security-policy"]);
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) outgoing.setHeader(name, value);
    if (!METHODS.includes(incoming.method ?? "")) {
      return refuse(outgoing.setHeader("allow", METHODS.join(", ")), 405, `Pages do not take ${incoming.method}.`);
    }
    if (!URL.canParse(`http://${headers.host ?? ""}`)) return refuse(outgoing, 400, "The Host header names no host.");
    if (!hasReadablePath(incoming.url)) incoming.url = "/not-found";
    return handle(incoming, outgoing);
  };
}
