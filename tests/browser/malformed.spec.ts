import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "./support";

/** Sends what a browser would not, and returns the answer's status, headers and text. */
async function send(
  server,
  path: string,
  { body = undefined, ...options } = {},
): Promise<IncomingMessage & { text: string }> {
  const sent = request(server.url, { path, agent: false, signal: AbortSignal.timeout(15_000), ...options }).end(body);
  const [answer] = await once(sent, "response");
  return Object.assign(answer, { text: await text(answer) });
}

const statusOf = async (...parts: Parameters<typeof send>) => (await send(...parts)).statusCode;

/** Each server action of the build, with its id and a page that has it. */
function builtActions() {
  const { node } = JSON.parse(readFileSync(".next/server/server-reference-manifest.json", "utf8"));
  return Object.entries(node).map(([id, { exportedName, workers }]) => ({
    id,
    name: exportedName,
    page: Object.keys(workers)[0].replace(/^app|\/\(\w+\)|\/page$|[[\]]/g, "") || "/",
  }));
}

test("a request that offers an upgrade gets the ordinary answer, from the pages and the API", async ({ server }) => {
  await send(server, "/sign-in");
  const headers = { connection: "Upgrade", upgrade: "h2c" };
  for (const path of ["/sign-in", "/api/v1/health"]) expect(await statusOf(server, path, { headers })).toBe(200);
});

test("an odd path, query, host or method gets a clear answer and logs no fault", async ({ server, auditor }) => {
  const headers = { cookie: (await auditor.context().cookies()).map(({ name, value }) => `${name}=${value}`) };
  const expected = {
    200: ["/?agent=%zz", "/audit?from=x&cursor=z", "/runs?run=%00", "/attention?open=%00", "/welcome?token=%"],
    400: ["/audit/export?format=constructor", "/runs/export", "/inbox/list?limit=x"],
    404: ["/requests/%E0%A4%A", "/requests/%00", "/requests/%25", "/agents/%ff", "/inbox/review/%zz", "*"],
  };
  for (const [status, paths] of Object.entries(expected)) {
    for (const path of paths) expect(await statusOf(server, path, { headers }), path).toBe(Number(status));
  }
  expect(await statusOf(server, "/favicon.ico")).toBe(200);
  expect(await statusOf(server, "/sign-in", { headers: { host: "[" } })).toBe(400);
  expect(await statusOf(server, "/overview", { method: "TRACE" })).toBe(405);
  expect(server.log()).not.toContain("Error");
});

test("an unknown action and an upload that breaks off leave the server running", async ({ server }) => {
  const unknown = { method: "POST", headers: { "next-action": "0".repeat(42) }, body: "[]" };
  expect(await statusOf(server, "/sign-in", unknown)).toBe(409);

  const headers = {
    "next-action": builtActions().find(({ name }) => name === "signIn").id,
    "content-type": "multipart/form-data; boundary=a",
    expect: "100-continue",
  };
  const upload = request(`${server.url}/sign-in`, { method: "POST", headers }).on("error", () => {});
  await once(upload, "continue");
  upload.write('--a\r\nContent-Disposition: form-data; name="1_f"; filename="f"\r\n\r\nstart');
  await send(server, "/sign-in");
  upload.destroy();
  await expect.poll(server.log).toContain("aborted");
  expect(await statusOf(server, "/sign-in")).toBe(200);
});

test("every server action but those of the sign-in refuses a stranger", async ({ server }) => {
  const guarded = builtActions().filter(({ name }) => !["signIn", "redeemLink", "signOut"].includes(name));
  expect(guarded.map(({ name }) => name)).toContain("decide");
  for (const { id, name, page } of guarded) {
    const headers = { "next-action": id, origin: server.url };
    const answer = await send(server, page, { method: "POST", headers, body: "[{},{}]" });
    expect(answer.text, name).toContain('"code":"unauthenticated"');
  }
});
