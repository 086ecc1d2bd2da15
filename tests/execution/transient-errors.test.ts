import { describe, expect, it } from "vitest";
import { ENGINES } from "../support/engines";
import { drop, reply, startWorld } from "./world";

const HOUR = 3_600_000;
const UUID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
const keysAt = ({ target }) => target.calls().map(({ headers }) => headers["idempotency-key"]);

describe("transient and permanent errors", () => {
  it("case 51: a 403 with Retry-After is retried, and a plain 403 needs a person", async () => {
    const world = await startWorld("sqlite");
    world.target.next(reply(403, {}, { "retry-after": "1" }), reply(201), reply(403));
    const request = await world.send("pay");
    await world.waitsForRetry(request);
    world.clock.advance(HOUR);
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 2 });
    expect(await world.run("pay", { n: 2 })).toMatchObject({ status: "failed", cause: { code: "needs_person" } });
  });

  it("case 51: a 403 with no quota left waits for the reset, and is listed as a rate limit", async () => {
    const actions = { pay: { connector: "crm", call: "POST /payments", retry: { attempts: 2 } } };
    const world = await startWorld("sqlite", { actions });
    const quota = (left) => ({
      date: "Tue, 14 Nov 2023 22:13:20 GMT",
      "x-ratelimit-reset": "1700000900",
      "x-ratelimit-remaining": left,
    });
    world.target.next(reply(403, {}, quota("0")), reply(403, {}, quota("0")), reply(403, {}, quota("41")));
    const request = await world.send("pay");
    await world.waitsForRetry(request);
    world.clock.advance(800_000);
    await world.drain();
    expect(world.target.calls()).toHaveLength(1);
    world.clock.advance(100_000);
    expect((await world.ended(request)).cause.code).toBe("retries_exhausted");
    expect((await world.run("pay", { n: 2 })).cause.code).toBe("needs_person");
    expect((await world.listed()).map(([, , fault]) => fault)).toEqual(["http_403", "rate_limited"]);
  });

  it("case 51: a 409 is retried with the same key on an idempotent action only", async () => {
    const world = await startWorld("sqlite");
    world.target.next(reply(409), reply(200), reply(409));
    const request = await world.send("put");
    await world.waitsForRetry(request);
    world.clock.advance(HOUR);
    expect((await world.ended(request)).status).toBe("completed");
    expect(keysAt(world)).toEqual([request.id, request.id]);
    expect(await world.run("pay")).toMatchObject({ status: "failed", attempts: 1 });
  });

  it("case 55: a redirect and a 501 are not retried, and a redirect names its address", async () => {
    const world = await startWorld("sqlite");
    world.target.always(reply(301, {}, { location: "https://new.example.com/records?signature=abc" }));
    expect(await world.run("get")).toMatchObject({
      status: "failed",
      attempts: 1,
      cause: { code: "needs_person", detail: expect.stringContaining("to https://new.example.com/records,") },
    });
    expect(await world.run("put")).toMatchObject({ status: "outcome_unknown", attempts: 1 });
    world.target.always(reply(501));
    expect(await world.run("get", { n: 2 })).toMatchObject({ status: "failed", attempts: 1 });
    expect(await world.run("put", { n: 2 })).toMatchObject({ status: "outcome_unknown", attempts: 1 });
  });

  it("case 55: a target that does not speak HTTP is not retried", async () => {
    const world = await startWorld("sqlite");
    world.target.always((response) => response.socket.end("220 mail.example.com ESMTP\r\n"));
    expect(await world.run("get")).toMatchObject({ status: "failed", attempts: 1 });
    expect(await world.run("put")).toMatchObject({ status: "outcome_unknown", attempts: 1 });
    expect((await world.listed()).map(([, , fault]) => fault)).toEqual(["not_http", "not_http"]);
  });
});

describe.each(ENGINES)("the idempotency key of a person's retry on %s", (engine) => {
  async function retry(world, { id, attempts }) {
    const { status } = await world.reviewer.post(`/requests/${id}/resolve`, { resolution: "retry", attempts });
    expect(status).toBe(200);
    return world.ended({ id });
  }

  it("case 51: stays after a 409, by which a target says that a call with that key is running", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(409), reply(400));
    const request = await world.run("pay");
    await retry(world, request);
    expect(keysAt(world)).toEqual([request.id, request.id]);
  });

  it("case 51: is new after each refusal, and never changes again after an unclear attempt", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(400), reply(402), drop, reply(400));
    let request = await world.run("pay");
    while (request.status !== "completed") request = await retry(world, request);
    const [first, second, third, ...rest] = keysAt(world);
    expect(first).toBe(request.id);
    expect([second, third]).toEqual([expect.stringMatching(UUID), expect.stringMatching(UUID)]);
    expect(new Set([first, second, third]).size).toBe(3);
    expect(rest).toEqual([third, third]);
  });
});
