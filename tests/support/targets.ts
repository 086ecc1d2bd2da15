import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo, Server, Socket } from "node:net";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Runs once the request has been read and recorded; `received` is that request. */
export type HttpHandler = (request: IncomingMessage, response: ServerResponse, received: Received) => unknown;

const answerOk: HttpHandler = (_request, response) =>
  response.writeHead(200, { "content-type": "application/json" }).end('{"ok":true}');

/** Listens on a free loopback port. Closing also drops the connections that are still open. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  let connections = 0;
  server.on("connection", (socket) => {
    connections++;
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    sockets,
    /** How many connections were ever opened. */
    connections: () => connections,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

export async function startHttpTarget(handler: HttpHandler = answerOk, tls?: { key: string; cert: string }) {
  const received: Received[] = [];
  const onRequest = (request: IncomingMessage, response: ServerResponse) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const { method = "", url = "", headers } = request;
      const entry = { method, url, headers, body: Buffer.concat(chunks).toString() };
      received.push(entry);
      handler(request, response, entry);
    });
  };
  const listening = await listen(tls ? https.createServer(tls, onRequest) : http.createServer(onRequest));
  return { ...listening, url: `${tls ? "https" : "http"}://127.0.0.1:${listening.port}`, received };
}

/** `data` is while the message arrives; `end` is after its final dot, when it is already in `messages`. */
export type MailStage = "greeting" | "login" | "sender" | "recipient" | "data" | "end";

/** Read at each step, so a test may change them while the target runs. */
export interface MailTargetOptions {
  /** Reply codes by recipient, such as `{"gone@example.com": 550}`. */
  refuse?: Record<string, number>;
  /** Answers this stage with an error. A message refused at `end` is not kept. */
  failAt?: { stage: Exclude<MailStage, "data">; code: number; text?: string };
  dropAt?: MailStage;
  hangAt?: MailStage;
  /** Demands this login; `url` then includes it. */
  login?: { user: string; pass: string };
  /** Offers STARTTLS, or with `implicit` speaks TLS from the start. */
  tls?: { key: string; cert: string; implicit?: boolean };
}

export async function startMailTarget(options: MailTargetOptions = {}) {
  const messages: { from: string; recipients: string[]; raw: string }[] = [];
  const logins: { user?: string; pass?: string; secure: boolean }[] = [];
  const refusal = (responseCode: number, text = "Refused") => Object.assign(new Error(text), { responseCode });
  const step = (stage: MailStage, session: { remotePort: number }, fail: (error: Error) => void, go: () => void) => {
    if (options.dropAt === stage) {
      for (const socket of listening.sockets) if (socket.remotePort === session.remotePort) socket.destroy();
    } else if (options.failAt?.stage === stage) fail(refusal(options.failAt.code, options.failAt.text));
    else if (options.hangAt !== stage) go();
  };
  const settings: SMTPServerOptions = {
    disableReverseLookup: true,
    authOptional: !options.login,
    allowInsecureAuth: true,
    disabledCommands: options.tls ? [] : ["STARTTLS"],
    ...(options.tls && { key: options.tls.key, cert: options.tls.cert, secure: options.tls.implicit }),
    onConnect: (session, done) => step("greeting", session, done, done),
    onAuth: ({ username: user, password: pass }, session, done) => {
      logins.push({ user, pass, secure: session.secure });
      const known = !options.login || (user === options.login.user && pass === options.login.pass);
      step("login", session, done, () => (known ? done(null, { user }) : done(refusal(535, "Wrong login"))));
    },
    onMailFrom: (_address, session, done) => step("sender", session, done, done),
    onRcptTo: ({ address }, session, done) => {
      const code = options.refuse?.[address];
      step("recipient", session, done, () => done(code ? refusal(code) : undefined));
    },
    onData: (stream, session, done) =>
      step("data", session, done, () => {
        const chunks: Buffer[] = [];
        stream.on("data", (chunk) => chunks.push(chunk));
        stream.on("end", () => {
          const { mailFrom, rcptTo } = session.envelope;
          if (options.failAt?.stage !== "end") {
            messages.push({
              from: mailFrom ? mailFrom.address : "",
              recipients: rcptTo.map(({ address }) => address),
              raw: Buffer.concat(chunks).toString(),
            });
          }
          step("end", session, done, done);
        });
      }),
  };
  // Connections that a test breaks on purpose are reported as errors of the server.
  const listening = await listen(new SMTPServer(settings).on("error", () => {}).server);
  const { login, tls } = options;
  const userinfo = login ? `${encodeURIComponent(login.user)}:${encodeURIComponent(login.pass)}@` : "";
  const url = `${tls?.implicit ? "smtps" : "smtp"}://${userinfo}127.0.0.1:${listening.port}`;
  return { ...listening, url, messages, logins };
}
