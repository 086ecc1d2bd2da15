import { describe, expect, it, onTestFinished } from "vitest";
import { freePort } from "@/tests/support/ports.mjs";
import { ENGINES } from "../support/engines";
import { startMailTarget } from "../support/targets";
import { busy, drop, reply, slow, startWorld } from "./world";

const HOUR = 3_600_000;

describe.each(ENGINES)("the classes of error over HTTP on %s", (engine) => {
  it("stores a success with the target's answer, and lists nothing", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(201, { id: 7 }));
    const request = await world.run("pay");
    expect(request).toMatchObject({ status: "completed", attempts: 1, result: { status: 201, body: { id: 7 } } });
    expect(await world.history(request)).toEqual(["request.submitted", "request.executing", "request.completed"]);
    expect(await world.listed()).toEqual([]);
  });

  it("stores a success whose body is odd, instead of losing it", async () => {
    const world = await startWorld(engine, {
      actions: { pay: { connector: "crm", call: "POST /payments", resultSchema: {} } },
    });
    const bodies = ["", "a\0b", '{"a":1,"a":2}', "[".repeat(500) + "]".repeat(500), '"\\ud800"', "x".repeat(5 << 20)];
    for (const [n, body] of bodies.entries()) {
      world.target.next((response) => response.end(body));
      expect([n, (await world.run("pay", { n })).status]).toEqual([n, "completed"]);
    }
  });

  it("retries a write quietly after 408, 429 and a 503 that asks to wait", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(408), reply(429), reply(503, {}, { "retry-after": "1" }));
    const request = await world.send("pay");
    for (const attempts of [1, 2, 3]) {
      await world.waitsForRetry(request, attempts);
      expect(await world.listed()).toEqual([]);
      world.clock.advance(HOUR);
    }
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 4 });
    expect(await world.listed()).toEqual([]);
  });

  it("retries a write that found no connection, and then fails it", async () => {
    const world = await startWorld(engine, {
      connectors: { dead: { type: "http", baseUrl: `http://127.0.0.1:${await freePort()}` } },
      actions: { lost: { connector: "dead", call: "POST /x", retry: { attempts: 3, firstDelay: "1ms" } } },
    });
    expect(await world.run("lost")).toMatchObject({
      status: "failed",
      cause: { code: "retries_exhausted" },
      attempts: 3,
    });
    expect(await world.listed()).toEqual([["dead", "failed", "no_connection", 1]]);
  });

  it("fails at once what needs a person, even where repeating is safe", async () => {
    const world = await startWorld(engine);
    const cases = [
      ["pay", 400],
      ["pay", 404],
      ["put", 422],
      ["put", 401],
      ["get", 401],
      ["get", 403],
    ];
    for (const [action, status] of cases) {
      world.target.next(reply(status));
      const expected = { status: "failed", cause: { code: "needs_person" }, attempts: 1, result: { status } };
      expect(await world.run(action, { status })).toMatchObject(expected);
    }
    expect((await world.listed()).map(([, , fault, count]) => `${fault} ${count}`)).toEqual([
      "http_400 1",
      "http_401 2",
      "http_403 1",
      "http_404 1",
      "http_422 1",
    ]);
  });

  it("sends nothing while a secret is missing or TLS fails", async () => {
    const world = await startWorld(engine, { crm: { headers: { Authorization: "Bearer ${secret.CRM}" } } });
    const missing = await world.run("pay");
    expect(missing).toMatchObject({ status: "failed", cause: { code: "needs_person" } });
    expect(missing.cause.message).toContain("HOLDPOINT_SECRET_CRM");
    await world.changePolicy({ crm: { baseUrl: world.target.url.replace("http:", "https:") } });
    expect(await world.run("pay")).toMatchObject({ status: "failed", attempts: 1 });
    expect((await world.listed()).map(([, , fault]) => fault)).toEqual(["missing_secret", "tls_failed"]);
    expect(world.target.calls()).toEqual([]);
  });

  it("leaves a read's 404 and 400 to the agent", async () => {
    const world = await startWorld(engine);
    for (const status of [404, 400]) {
      world.target.next(reply(status, { why: "no such record" }));
      const result = { status, body: { why: "no such record" } };
      expect(await world.run("get")).toMatchObject({ status: "failed", cause: { code: "error" }, result });
    }
    expect(await world.listed()).toEqual([]);
  });

  it("never repeats a write that had no clear answer", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(500), reply(503), drop, slow());
    for (const n of [1, 2, 3, 4]) {
      if (n === 4) await world.changePolicy({ crm: { timeout: "1s" } });
      expect(await world.run("pay", { n })).toMatchObject({ status: "outcome_unknown", cause: { code: "no_answer" } });
    }
    await world.changePolicy({});
    world.clock.advance(HOUR);
    await world.drain();
    expect(world.target.calls()).toHaveLength(4);
    const faults = ["connection_lost", "http_500", "http_503", "timeout"];
    expect(await world.listed()).toEqual(faults.map((fault) => ["crm", "outcome_unknown", fault, 1]));
  });

  it("repeats an idempotent write and a read that had no clear answer", async () => {
    const world = await startWorld(engine);
    for (const action of ["put", "get"]) {
      world.target.next(drop);
      const request = await world.send(action);
      await world.waitsForRetry(request);
      world.clock.advance(HOUR);
      expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 2 });
    }
  });

  it("case 8: a call whose answer is lost is not sent again, by Holdpoint or by the agent", async () => {
    const world = await startWorld(engine);
    world.target.next(drop);
    const post = (amount, key) =>
      world.agent.post("/requests?wait=30", { action: "pay", payload: { amount } }, { "idempotency-key": key });
    const replies = await Promise.all(Array.from({ length: 10 }, () => post(5, "first")));
    expect(new Set(replies.map(({ body }) => `${body.id} ${body.status}`)).size).toBe(1);
    const first = replies[0].body;
    expect(first.status).toBe("outcome_unknown");
    expect((await post(6, "first")).status).toBe(422);
    const again = await world.send("pay", { amount: 5 });
    expect(again).toMatchObject({
      status: "pending_approval",
      cause: { code: "duplicate" },
      flags: ["duplicate"],
      related: first.id,
    });
    await world.drain();
    expect(world.target.calls()).toHaveLength(1);
  });

  it("case 24: a redirect is not followed, not a success and not retried", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(302, {}, { location: "/login" }));
    const request = await world.run("pay");
    expect(request).toMatchObject({ status: "outcome_unknown", result: { status: 302, location: "/login" } });
    world.clock.advance(HOUR);
    await world.drain();
    expect(world.target.calls().map(({ url }) => url)).toEqual(["/payments"]);
  });

  it("case 26: Retry-After is obeyed, a 400 is tried once, and endless 429s stop", async () => {
    const world = await startWorld(engine);
    world.target.next(busy(120));
    const request = await world.send("pay");
    await world.waitsForRetry(request);
    world.clock.advance(100_000);
    await world.drain();
    expect(world.target.calls()).toHaveLength(1);
    world.clock.advance(20_000);
    expect((await world.ended(request)).status).toBe("completed");
    expect(world.target.calls().map(({ headers }) => headers["idempotency-key"])).toEqual([request.id, request.id]);

    world.target.next(reply(400));
    expect(await world.run("pay", { n: 2 })).toMatchObject({ status: "failed", attempts: 1 });

    world.target.always(busy(1));
    const endless = await world.send("pay", { n: 3 });
    for (const attempts of [1, 2, 3, 4]) {
      await world.waitsForRetry(endless, attempts);
      world.clock.advance(HOUR);
    }
    expect(await world.ended(endless)).toMatchObject({
      status: "failed",
      cause: { code: "retries_exhausted" },
      attempts: 5,
    });
  });
});

describe.each(ENGINES)("the classes of error over SMTP on %s", (engine) => {
  async function startMailWorld(options) {
    const mail = await startMailTarget(options);
    onTestFinished(mail.close);
    const world = await startWorld(engine, {
      connectors: { mail: { type: "smtp", url: mail.url, from: "agent@example.com" } },
      actions: { "email.send": { connector: "mail" } },
    });
    return { ...world, mail };
  }
  const letter = (subject, to = "boss@example.com") => ({ to, subject, body: "Hello" });

  it("retries after a 4xx, or a connection that broke before the mail was sent", async () => {
    const options = { failAt: { stage: "end", code: 451 } };
    const world = await startMailWorld(options);
    const request = await world.send("email.send", letter("One"));
    await world.waitsForRetry(request);
    Object.assign(options, { failAt: undefined, dropAt: "recipient" });
    world.clock.advance(HOUR);
    await world.waitsForRetry(request, 2);
    options.dropAt = undefined;
    world.clock.advance(HOUR);
    expect(await world.ended(request)).toMatchObject({
      status: "completed",
      result: { accepted: ["boss@example.com"] },
    });
    expect(world.mail.messages).toHaveLength(1);
    expect(await world.listed()).toEqual([]);
  });

  it("fails at once on a 5xx, and does not know when the connection breaks after the mail", async () => {
    const options = { refuse: { "gone@example.com": 550 }, dropAt: "end" };
    const world = await startMailWorld(options);
    const refused = await world.run("email.send", letter("One", "gone@example.com"));
    expect(refused).toMatchObject({ status: "failed", cause: { code: "needs_person" }, attempts: 1 });
    expect(await world.run("email.send", letter("Two"))).toMatchObject({ status: "outcome_unknown", attempts: 1 });
    expect(await world.listed()).toEqual([
      ["mail", "failed", "smtp_550", 1],
      ["mail", "outcome_unknown", "connection_lost", 1],
    ]);
    expect(world.mail.messages).toHaveLength(1);
  });

  it("case 25, F49: a mail that only some took says which, and nobody gets a second copy", async () => {
    const world = await startMailWorld({ refuse: { "gone@example.com": 550 } });
    const payload = letter("One", ["boss@example.com", "gone@example.com"]);
    const request = await world.run("email.send", payload);
    expect(request).toMatchObject({
      status: "unverified",
      cause: { code: "partial" },
      result: { accepted: ["boss@example.com"], rejected: [{ address: "gone@example.com" }] },
    });
    for (const resolution of ["retry", "did_not_run"])
      expect((await world.reviewer.post(`/requests/${request.id}/resolve`, { resolution })).status).toBe(409);
    expect((await world.send("email.send", payload)).status).toBe("pending_approval");
    expect(world.mail.messages.map(({ recipients }) => recipients)).toEqual([["boss@example.com"]]);
    expect(await world.listed()).toEqual([["mail", "unverified", "recipients_refused", 1]]);
  });
});
