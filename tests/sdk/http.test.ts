import { expect, test } from "vitest";
import { readSettings, send } from "@/sdk/src/http";
import { freePort } from "@/tests/support/ports.mjs";
import { startMock } from "./support";

const ask = ({ url }, call = {}) =>
  send({ url, key: "k" }, { method: "POST", path: "/requests", body: "{}", deadline: Date.now() + 20_000, ...call });

/** Gives these statuses in turn, then 200. Status 0 drops the connection. */
function answering(statuses, headers = {}) {
  return startMock((_request, response) => {
    const status = statuses.shift() ?? 200;
    return status === 0 ? response.destroy() : response.writeHead(status, headers).end('{"n":9007199254740993}');
  });
}

test("passing faults are retried with the same key, and the answer keeps its digits", async () => {
  const gate = await answering([0, 429, 502, 503, 504]);
  expect((await ask(gate, { idempotencyKey: "one" })).text).toBe('{"n":9007199254740993}');
  expect(gate.received.map(({ headers }) => headers["idempotency-key"])).toEqual(Array(6).fill("one"));
});

test.each([0, 502])(
  "a POST without a key is not repeated after status %i, since it may have arrived",
  async (status) => {
    const gate = await answering([status]);
    await expect(ask(gate)).rejects.toMatchObject({ name: "GateUnavailable", mayHaveArrived: true });
    expect(gate.received).toHaveLength(1);
  },
);

test.each(["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])("Retry-After: %s is not undercut", async (retryAfter) => {
  const gate = await answering([429], { "retry-after": retryAfter });
  await expect(ask(gate)).rejects.toMatchObject({ name: "GateUnavailable", mayHaveArrived: false });
  expect(gate.received).toHaveLength(1);
});

test.each([
  [200, "<html>Sign in to the network</html>"],
  [200, "[]"],
  [302, ""],
  [404, '{"code":"not_found"}'],
])("status %i with %j is not taken for Holdpoint's answer", async (status, body) => {
  const other = await startMock((_request, response) =>
    response.writeHead(status, { location: "/elsewhere" }).end(body),
  );
  await expect(ask(other, { idempotencyKey: "one" })).rejects.toThrow("is not Holdpoint's");
  expect(other.received).toHaveLength(1);
});

test("a silent gate ends at the deadline, a closed port too, and an abort ends both", async () => {
  const silent = await startMock(() => {});
  await expect(ask(silent, { deadline: Date.now() + 100 })).rejects.toThrow("no answer in time");
  const closed = { url: `http://127.0.0.1:${await freePort()}` };
  await expect(ask(closed, { deadline: Date.now() + 300 })).rejects.toMatchObject({ code: "unavailable" });
  for (const gate of [silent, closed])
    await expect(ask(gate, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("the address may have a path, and a missing or bad setting is named", async () => {
  const gate = await answering([]);
  await ask(readSettings({}, { HOLDPOINT_URL: `${gate.url}/gate/`, HOLDPOINT_KEY: "k" }));
  expect(gate.received[0].url).toBe("/gate/api/v1/requests");
  expect(() => readSettings({}, { HOLDPOINT_KEY: "k" })).toThrow("HOLDPOINT_URL");
  expect(() => readSettings({ url: "gate.example.com", key: "k" }, {})).toThrow("HOLDPOINT_URL");
  expect(() => readSettings({ url: gate.url }, {})).toThrow("HOLDPOINT_KEY");
});
