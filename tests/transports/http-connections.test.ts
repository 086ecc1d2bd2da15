import net from "node:net";
import { describe, expect, test } from "vitest";
import { until } from "@/tests/api/support";
import { freePort } from "@/tests/support/ports.mjs";
import { type HttpHandler, listen, startHttpTarget } from "@/tests/support/targets";
import {
  closing,
  httpCall,
  httpConnector,
  makeCertificate,
  post,
  resolveNames,
  transportsWith,
  trust,
  WRITE,
} from "./fixtures";

const targetWith = async (handler?: HttpHandler, tls?) => closing(await startHttpTarget(handler, tls));

describe("no answer", () => {
  test("is passing when nothing listens or the name is unknown", async () => {
    const port = await freePort();
    const passing = { kind: "passing", fault: "no_connection", result: null };
    expect(await post(httpConnector(`http://127.0.0.1:${port}`))).toMatchObject(passing);
    resolveNames(false);
    const outcome = await post(httpConnector(`http://crm.example.test:${port}`));
    expect(outcome).toMatchObject({ ...passing, detail: expect.stringContaining("ENOTFOUND") });
  });

  test.each(["POST", "GET", "PUT"])(
    "case 8b: a %s that is dropped on a reused connection is not sent again",
    async (method) => {
      const target = await targetWith((request, response, { url }) =>
        url === "/drop" ? request.socket.resetAndDestroy() : response.end(),
      );
      const connector = httpConnector(target.url);
      const transports = transportsWith();
      const send = (path: string) =>
        transports.send(connector, httpCall(connector, path, { method, body: null }), WRITE);
      await send("/before");
      await new Promise(setImmediate);
      expect(await send("/drop")).toMatchObject({ kind: "no_answer", fault: "connection_lost", result: null });
      expect((await send("/after")).kind).toBe("success");
      expect(target.received.map(({ url }) => url)).toEqual(["/before", "/drop", "/after"]);
    },
  );

  test("in time is unknown once the call has left", async () => {
    const target = await targetWith(() => {});
    expect(await post(httpConnector(target.url, { timeoutMs: 1000 }))).toMatchObject({
      kind: "no_answer",
      fault: "timeout",
    });
    expect(target.received).toHaveLength(1);
  });

  test("in time is passing while still connecting, and the call does not leave later", async () => {
    const certificate = makeCertificate();
    trust(certificate);
    const target = await targetWith(undefined, certificate);
    const slow = closing(await listen(net.createServer()));
    const connector = httpConnector(`https://127.0.0.1:${slow.port}`, { timeoutMs: 300 });
    expect(await post(connector)).toMatchObject({ kind: "passing", fault: "no_connection" });
    const [held] = slow.sockets;
    const onward = net.connect(target.port, "127.0.0.1").on("error", () => {});
    held.pipe(onward).pipe(held);
    await until(() => expect([target.connections(), slow.sockets.size]).toEqual([1, 0]));
    expect(target.received).toEqual([]);
  });

  test("that can be read as HTTP is unknown", async () => {
    const target = await targetWith((request) => request.socket.end("220 ready\r\n"));
    expect(await post(httpConnector(target.url))).toMatchObject({ kind: "unclear_answer", fault: "not_http" });
  });

  test("beyond half a header is a lost connection", async () => {
    const target = await targetWith((request) => request.socket.end("HTTP/1.1 200 OK\r\nContent-Le"));
    expect(await post(httpConnector(target.url))).toMatchObject({ kind: "no_answer", fault: "connection_lost" });
  });
});

describe("TLS", () => {
  test("a trusted certificate for the host is accepted", async () => {
    const certificate = makeCertificate();
    trust(certificate);
    const connector = httpConnector((await targetWith(undefined, certificate)).url);
    expect((await post(connector)).kind).toBe("success");
    expect((await transportsWith().probe(connector)).ok).toBe(true);
  });

  test.each(["is not trusted", "is for another host"])("a certificate that %s needs a person", async (flaw) => {
    const certificate = makeCertificate(flaw === "is not trusted" ? undefined : "DNS:other.example.test");
    if (flaw !== "is not trusted") trust(certificate);
    const target = await targetWith(undefined, certificate);
    const connector = httpConnector(target.url);
    expect(await post(connector)).toMatchObject({ kind: "needs_person", fault: "bad_certificate" });
    expect(await transportsWith().probe(connector)).toEqual({
      ok: false,
      detail: expect.stringContaining("certificate"),
    });
    expect(target.received).toEqual([]);
  });

  test("a target that does not speak it needs a person", async () => {
    const connector = httpConnector((await targetWith()).url.replace("http", "https"));
    expect(await post(connector)).toMatchObject({ kind: "needs_person", fault: "tls_failed" });
  });
});

describe("connections", () => {
  test("are reused, and one that the target has closed costs no call", async () => {
    const target = await targetWith();
    const connector = httpConnector(target.url);
    const transports = transportsWith();
    const send = () => transports.send({ ...connector }, httpCall(connector), WRITE);
    for (let count = 0; count < 30; count++) await send();
    expect(target.connections()).toBeLessThan(5);
    for (const socket of target.sockets) socket.destroy();
    await new Promise(setImmediate);
    expect((await send()).kind).toBe("success");
    expect(target.received).toHaveLength(31);
  });

  test("of a changed connector are closed, after the call in flight has ended", async () => {
    const waiting = [];
    const before = await targetWith((_request, response) => waiting.push(response));
    const after = await targetWith();
    const transports = transportsWith();
    const [old, changed] = [httpConnector(before.url), httpConnector(after.url)];
    const slow = transports.send(old, httpCall(old), WRITE);
    await until(() => expect(waiting).toHaveLength(1));
    expect((await transports.send(changed, httpCall(changed), WRITE)).kind).toBe("success");
    waiting[0].end();
    expect((await slow).kind).toBe("success");
    await until(() => expect(before.sockets.size).toBe(0));
    expect([before.received.length, after.received.length]).toEqual([1, 1]);
  });

  test("closing ends a call in flight as unknown, and one that has not left as passing", async () => {
    const target = await targetWith(() => {});
    const silent = closing(await listen(net.createServer((socket) => socket.resume())));
    const transports = transportsWith();
    const connectors = [
      httpConnector(target.url),
      httpConnector(`https://127.0.0.1:${silent.port}`, { name: "other" }),
    ];
    const send = (connector) => transports.send(connector, httpCall(connector), WRITE);
    const calls = connectors.map(send);
    await until(() => expect([target.received.length, silent.sockets.size]).toEqual([1, 1]));
    await transports.close();
    expect(await Promise.all([...calls, send(connectors[0])])).toMatchObject(
      ["no_answer", "passing", "passing"].map((kind) => ({ kind, fault: "shutdown" })),
    );
    await until(() => expect(target.sockets.size + silent.sockets.size).toBe(0));
  });

  test("a probe connects and sends nothing", async () => {
    const target = await targetWith();
    const transports = transportsWith();
    expect((await transports.probe(httpConnector(target.url))).ok).toBe(true);
    await until(() => expect([target.connections(), target.sockets.size]).toEqual([1, 0]));
    expect(target.received).toEqual([]);
    const dead = await transports.probe(httpConnector(`http://127.0.0.1:${await freePort()}`));
    expect(dead).toEqual({ ok: false, detail: expect.stringContaining("ECONNREFUSED") });
  });
});
