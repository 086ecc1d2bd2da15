import { randomBytes } from "node:crypto";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { startHttpTarget } from "@/tests/support/targets";
import { closing, httpConnector, post } from "./fixtures";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452fffe80", "hex");
const NAME = '{"name":"Jörg"}';
const SECRET = "pässwörd-of-the-crm";

async function resultOf(headers, bytes, { status = 200, env = {} } = {}) {
  const target = closing(await startHttpTarget((_request, response) => response.writeHead(status, headers).end(bytes)));
  return JSON.parse((await post(httpConnector(target.url), env)).result);
}

describe("an answer's charset", () => {
  test.each([
    ["application/json; charset=ISO-8859-1", Buffer.from(NAME, "latin1"), { name: "Jörg" }],
    ['application/problem+json;Charset="utf-16le"', Buffer.from(`\ufeff${NAME}`, "utf16le"), { name: "Jörg" }],
    ["application/json; charset=UTF-16", Buffer.from(`\ufeff${NAME}`, "utf16le").swap16(), { name: "Jörg" }],
    ["text/csv; charset=windows-1252", Buffer.from([0x35, 0x80]), "5€"],
    ["text/plain; charset=Shift_JIS", Buffer.from("93fa967b", "hex"), "日本"],
    ["application/json", Buffer.from(`\ufeff${NAME}`), { name: "Jörg" }],
    ["application/json; charset=unheard-of", Buffer.from(NAME), { name: "Jörg" }],
    ["application/octet-stream", Buffer.from(NAME), { name: "Jörg" }],
    ["no media type", Buffer.from("a \ufffd that was sent"), "a \ufffd that was sent"],
  ])("case 49: %s is read as declared", async (type, bytes, body) => {
    expect(await resultOf({ "content-type": type }, bytes)).toEqual({ status: 200, body });
  });

  test.each([
    "image/png",
    "application/pdf; charset=ISO-8859-1",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet;charset=ISO-8859-1",
    "text/plain",
    "text/plain; charset=Shift_JIS",
  ])("case 49: bytes that are no text come back whole as base64 under %s", async (type) => {
    expect(await resultOf({ "content-type": type }, PNG)).toEqual({ status: 200, base64: PNG.toString("base64") });
  });

  test("case 49: a text that is cut inside a character stays text", async () => {
    const { body, truncated } = await resultOf({}, `x${"ö".repeat(MAX_BODY_BYTES / 2)}`);
    expect([body.slice(0, 3), body.length, truncated]).toEqual(["xöö", MAX_BODY_BYTES / 2, true]);
  });
});

describe("an answer's content encoding", () => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
    ["GZIP, br", (text) => brotliCompressSync(gzipSync(text))],
    ["identity", Buffer.from],
  ])("case 49: %s is undone, also in a refusal", async (encoding, compress) => {
    const result = await resultOf({ "content-encoding": encoding }, compress(NAME), { status: 422 });
    expect(result).toEqual({ status: 422, body: { name: "Jörg" } });
  });

  test("case 49: a large file arrives whole, and an empty body is none", async () => {
    const file = randomBytes(1 << 20);
    const { base64 } = await resultOf({ "content-encoding": "gzip" }, gzipSync(file));
    expect(file.equals(Buffer.from(base64, "base64"))).toBe(true);
    expect(await resultOf({ "content-encoding": "br" }, "")).toEqual({ status: 200, body: null });
  });

  test("case 49: the size limit applies to what it expands to, and a damaged stream is marked", async () => {
    const large = await resultOf({ "content-encoding": "gzip" }, gzipSync(Buffer.alloc(16 * MAX_BODY_BYTES, "x")));
    expect([large.body.length, large.truncated]).toEqual([MAX_BODY_BYTES, true]);
    expect(await resultOf({ "content-encoding": "gzip" }, NAME)).toEqual({ status: 200, body: null, truncated: true });
  });
});

test("case 49: a target that goes on sending after its compressed body loses the connection", async () => {
  let closed = false;
  const target = closing(
    await startHttpTarget((_request, response) => {
      response.writeHead(200, { "content-encoding": "gzip" }).on("close", () => (closed = true));
      response.write(Buffer.concat([gzipSync(NAME), Buffer.alloc(64)]));
    }),
  );
  const { result } = await post(httpConnector(target.url));
  expect(JSON.parse(result)).toEqual({ status: 200, body: { name: "Jörg" } });
  await expect.poll(() => closed).toBe(true);
});

describe("a secret in a decoded answer", () => {
  const env = { HOLDPOINT_SECRET_CRM: SECRET };

  test.each(["utf-16", "utf-16be", "koi8-r"])("case 49: is redacted in UTF-8 that claims to be %s", async (charset) => {
    const result = await resultOf({ "content-type": `text/plain; charset=${charset}` }, `key: ${SECRET}`, { env });
    expect(result).toEqual({ status: 200, base64: btoa("key: [redacted]"), redacted: true });
  });

  test("case 49: is redacted in another charset and under compression", async () => {
    const headers = { "content-type": "text/plain; charset=latin1", "content-encoding": "gzip" };
    expect((await resultOf(headers, gzipSync(Buffer.from(`key ${SECRET}`, "latin1")), { env })).body).toBe(
      "key [redacted]",
    );
  });

  test.each(["utf8", "latin1", "utf16le"])("case 49: is redacted among bytes, as %s", async (charset) => {
    const { base64, redacted } = await resultOf({}, Buffer.concat([PNG, Buffer.from(SECRET, charset), PNG]), { env });
    expect(Buffer.from(base64, "base64").toString("latin1")).toMatch(/^.PNG.*\x80\[redacted\].?.PNG/s);
    expect(redacted).toBe(true);
  });
});
