import { text } from "node:stream/consumers";
import { encode } from "next-auth/jwt";
import { expect, test } from "vitest";
import { holdpoint } from "@/lib/server/handle";
import { message } from "./sockets";
import { startLimited } from "./support";

const NAME = "holdpoint-0123abcd.session";

test("one source's flood of sign-ins is refused, while the sign-in page and a signed-in person's forms are served", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const openPages = async () => async (incoming, outgoing) => {
    if (incoming.url === "/slow") await released;
    outgoing.end();
  };
  const { url, open, answered } = await startLimited({ line: 2 }, { openPages });
  for (let n = 0; n < 5; n++) open(message("POST", "/slow"));
  await answered([429]);

  const post = async (secret) => {
    const cookie = `a=b; ${NAME}=${await encode({ token: { sub: "session" }, secret, salt: NAME })}`;
    return fetch(url, { method: "POST", headers: { cookie } });
  };
  const foreign = await post("another installation's");
  expect([foreign.status, foreign.headers.get("retry-after")]).toEqual([429, "1"]);
  expect((await post(holdpoint().cookieSecret)).status).toBe(200);
  expect((await fetch(`${url}/sign-in`)).status).toBe(200);
  release();
  await answered([429, 200, 200, 200, 200]);
});

test("a large form is read only from someone who is signed in", async () => {
  const openPages = async () => async (incoming, outgoing) =>
    void outgoing.end(String((await text(incoming).catch(() => "")).length));
  const { url } = await startLimited({}, { openPages });
  const post = async (body, headers = {}) => {
    const reply = await fetch(`${url}/sign-in`, { method: "POST", body, headers, duplex: "half" });
    return [reply.status, await reply.text()];
  };
  const [small, large] = ["x".repeat(32 * 1024), "x".repeat(32 * 1024 + 1)];
  const inChunks = (body) => new Blob([body]).stream();
  for (const body of [small, inChunks(small)]) expect(await post(body)).toEqual([200, "32768"]);
  expect(await post(large)).toEqual([413, expect.stringContaining("Sign in first")]);
  await expect(post(inChunks(large))).rejects.toThrow("fetch failed");

  const cookie = `${NAME}=${await encode({ token: { sub: "session" }, secret: holdpoint().cookieSecret, salt: NAME })}`;
  for (const body of [large, inChunks(large)]) expect(await post(body, { cookie })).toEqual([200, "32769"]);
});

test("streams that stay open take no turn from the next page", async () => {
  const openPages = async () => (_incoming, outgoing) =>
    new Promise((resolve) => outgoing.on("close", resolve).write("data: alive\n\n"));
  const { open, answered } = await startLimited({}, { openPages });
  for (let n = 0; n < 20; n++) open(message("GET", "/inbox/events"));
  await answered(Array(20).fill(200));
});
