import { describe, expect, test } from "vitest";
import { MAX_BODY_BYTES, parseExact } from "@/lib/model/json";
import { until } from "@/tests/api/support";
import { type HttpHandler, startHttpTarget } from "@/tests/support/targets";
import { closing, httpCall, httpConnector, post, READ, transportsWith, WRITE } from "./fixtures";

const targetWith = async (handler?: HttpHandler, tls?) => closing(await startHttpTarget(handler, tls));

async function answered(status: number, headers = {}, body = "", options = WRITE) {
  const target = await targetWith((_request, response) => response.writeHead(status, headers).end(body));
  const outcome = await post(httpConnector(target.url), {}, options);
  expect(target.received).toHaveLength(1);
  return outcome;
}

describe("what is sent", () => {
  test("the path and body leave byte for byte, with the connector's headers and the request's id", async () => {
    const target = await targetWith();
    const connector = httpConnector(`${target.url}/v1/`, { headers: { "X-Api-Key": "typed-in-key" } });
    const path = "/a/%2e%2e/b%2Fc//d?q='x'&r=%20+";
    const headers = { "X-Api-Key": "[redacted]", "content-type": "application/x-www-form-urlencoded" };
    const outcome = await transportsWith().send(connector, httpCall(connector, path, { headers, body: "é=1" }), WRITE);
    expect(outcome).toEqual({
      kind: "success",
      fault: null,
      detail: "crm answered 200 OK.",
      result: '{"status":200,"body":{"ok":true}}',
      head: { status: 200, headers: expect.objectContaining({ "content-type": "application/json" }) },
    });
    expect(target.received).toMatchObject([{ method: "POST", url: `/v1${path}`, body: "é=1" }]);
    expect(target.received[0].headers).toMatchObject({
      "x-api-key": "typed-in-key",
      "idempotency-key": "req_1",
      "content-type": "application/x-www-form-urlencoded",
    });
  });

  test("case 13: digits and key order survive in both directions", async () => {
    const json = '{"2":9007199254740993,"1":10.50}';
    const target = await targetWith((_request, response, { body }) => response.writeHead(201).end(body));
    const connector = httpConnector(target.url);
    const outcome = await transportsWith().send(connector, httpCall(connector, "/", { body: json }), WRITE);
    expect(target.received[0].body).toBe(json);
    expect(outcome.result).toBe(`{"status":201,"body":${json}}`);
  });

  test.each(["0/x", ".example.test/x", "@example.test/", "/a b", "/a\r\nX: 1"])(
    "a call that goes on from the base URL with %j is not sent",
    async (rest) => {
      const target = await targetWith();
      const connector = httpConnector(target.url);
      const outcome = await transportsWith().send(connector, httpCall(connector, rest), WRITE);
      expect(outcome).toMatchObject({ kind: "needs_person", fault: "invalid_call" });
      expect(target.connections()).toBe(0);
    },
  );

  test.each([{ Expect: "100-continue" }, { "Bad Name": "x" }, { "Content-Length": "1" }])(
    "the header %j, which HTTP does not allow here, needs a person",
    async (headers) => {
      const target = await targetWith();
      expect(await post(httpConnector(target.url, { headers }))).toMatchObject({
        kind: "needs_person",
        fault: "invalid_connector",
      });
      expect(target.received).toEqual([]);
    },
  );
});

describe("an answer", () => {
  test.each([
    [200, "success", "success"],
    [204, "success", "success"],
    [400, "needs_person", "agents_business"],
    [401, "needs_person", "needs_person"],
    [403, "needs_person", "needs_person"],
    [404, "needs_person", "agents_business"],
    [408, "passing", "passing"],
    [409, "needs_person", "needs_person"],
    [429, "passing", "passing"],
    [500, "no_answer", "no_answer"],
    [502, "no_answer", "no_answer"],
    [503, "no_answer", "no_answer"],
  ])("of %i is %s for a write and %s for a read", async (status, write, read) => {
    const rest = { fault: status < 300 ? null : `http_${status}`, result: `{"status":${status},"body":null}` };
    expect(await answered(status)).toMatchObject({ kind: write, ...rest });
    expect(await answered(status, {}, "", READ)).toMatchObject({ kind: read, ...rest });
  });

  test.each([301, 302, 307, 308])(
    "case 24: a %i is not followed, is no success and shows its location",
    async (status) => {
      expect(await answered(status, { location: "/login" })).toMatchObject({
        kind: "unclear_answer",
        fault: "redirect",
        result: `{"status":${status},"body":null,"location":"/login"}`,
      });
    },
  );

  test.each([
    [429, "120", "passing", 120_000],
    [503, "0", "passing", 0],
    [503, "Sun, 06 Nov 1994 08:51:37 GMT", "passing", 120_000],
    [503, "Sunday, 06-Nov-94 08:51:37 GMT", "passing", 120_000],
    [503, "Sun Nov  6 08:51:37 1994", "passing", 120_000],
    [503, "Sun, 06 Nov 1994 08:00:00 GMT", "passing", 0],
    [429, "9".repeat(400), "passing", 2 ** 31 - 1],
    [429, "soon", "passing", undefined],
    [503, "-1", "no_answer", undefined],
    [500, "5", "no_answer", 5000],
  ])("case 26: a %i with Retry-After %s is %s and asks for %s ms", async (status, retryAfter, kind, retryAfterMs) => {
    const outcome = await answered(status, { "retry-after": retryAfter, date: "Sun, 06 Nov 1994 08:49:37 GMT" });
    expect([outcome.kind, outcome.retryAfterMs]).toEqual([kind, retryAfterMs]);
  });

  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

  test.each(["<p>done\0</p>", '{"a":1,"a":2}', '{"a":', nested(64)])(
    "that is not exact JSON is kept as text: %j",
    async (body) => {
      expect((await answered(200, {}, body)).result).toBe(JSON.stringify({ status: 200, body }));
    },
  );

  test("of the greatest depth gives a result that can be read again", async () => {
    const { result } = await answered(200, {}, nested(63));
    expect(parseExact(result).get("body")).toBeInstanceOf(Array);
  });

  test("of 4 MiB is whole, and one byte more is cut but still a success", async () => {
    const body = "x".repeat(MAX_BODY_BYTES);
    expect((await answered(200, {}, body)).result === JSON.stringify({ status: 200, body })).toBe(true);
    const cut = await answered(200, {}, `${body}y`);
    expect(cut.kind).toBe("success");
    expect(cut.result === JSON.stringify({ status: 200, body, truncated: true })).toBe(true);
  });

  test.each([
    [201, "success"],
    [500, "no_answer"],
  ])("of %i whose body breaks off is %s and says so", async (status, kind) => {
    const target = await targetWith((request, response) =>
      response.writeHead(status).write("123", () => request.socket.end()),
    );
    const result = `{"status":${status},"body":"123","truncated":true}`;
    expect(await post(httpConnector(target.url))).toMatchObject({ kind, result });
  });

  test("that drips for ever ends at the deadline as a success", async () => {
    const target = await targetWith((_request, response) => {
      const drip = setInterval(() => response.write("."), 20);
      response.on("close", () => clearInterval(drip));
    });
    const outcome = await post(httpConnector(target.url, { timeoutMs: 1000 }));
    expect(outcome.kind).toBe("success");
    expect(JSON.parse(outcome.result).truncated).toBe(true);
    await until(() => expect(target.sockets.size).toBe(0));
  });

  test("that is only an interim one does not count", async () => {
    const target = await targetWith((request) => request.socket.end("HTTP/1.1 102 Processing\r\n\r\n"));
    expect(await post(httpConnector(target.url))).toMatchObject({ kind: "no_answer", result: null });
  });
});
