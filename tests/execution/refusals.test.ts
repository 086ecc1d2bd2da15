import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { policySchema } from "@/lib/policy/json-schema";
import { Holdpoint } from "@/sdk/src/index";
import { ENGINES } from "../support/engines";
import { policyFor, reply, startWorld } from "./world";

const HOUR = 3_600_000;
const REFUSAL = { ok: false, error: "not_in_channel" };
const pay = (settings) => ({ actions: { pay: { connector: "crm", call: "POST /payments", ...settings } } });

describe.each(ENGINES)("an error inside a 2xx on %s", (engine) => {
  it("case 53, F18: a write that gets ok: false is not reported as done, and a person can retry it", async () => {
    const world = await startWorld(engine);
    world.target.next(reply(200, REFUSAL));
    const request = await world.run("pay");
    expect(request).toMatchObject({
      status: "outcome_unknown",
      cause: { code: "error_in_answer", message: expect.stringContaining("not_in_channel") },
      result: { status: 200, body: REFUSAL },
    });
    expect(await world.listed()).toEqual([["crm", "outcome_unknown", "error_in_answer", 1]]);
    expect((await world.send("pay")).cause.code).toBe("duplicate");

    await world.reviewer.post(`/requests/${request.id}/resolve`, { resolution: "retry" });
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 2 });
    expect(world.target.calls().map(({ headers }) => headers["idempotency-key"])).toEqual([request.id, request.id]);
    expect((await world.verify()).ok).toBe(true);
  });
});

describe("the default for an error inside a 2xx", () => {
  it("case 53: finds errors that are true or not empty, and nothing else", async () => {
    const world = await startWorld("sqlite");
    const errors = [
      { data: null, errors: [{ message: "Not allowed" }] },
      { errors: true, items: [] },
      { errors: { email: "is taken" } },
      { errors: "No such list" },
      { errors: 2 },
      { ok: false, padding: "x".repeat(100_000) },
    ];
    const empty = [[], {}, "", 0, false, null].map((value) => ({ errors: value }));
    const successes = [...empty, { ok: true }, { check: { ok: false } }, { note: '"ok":false' }, [{ ok: false }]];
    for (const [n, body] of [...errors, ...successes].entries()) {
      world.target.next(reply(200, body));
      const { status } = await world.run("pay", { n });
      expect([n, status]).toEqual([n, errors.includes(body) ? "outcome_unknown" : "completed"]);
    }
  });

  it("case 53: does not repeat an idempotent write by itself, and leaves a read's answer to the agent", async () => {
    const world = await startWorld("sqlite");
    world.target.always(reply(200, REFUSAL));
    expect(await world.run("put")).toMatchObject({ status: "outcome_unknown", attempts: 1 });
    expect(await world.run("get")).toMatchObject({ status: "completed", result: { body: REFUSAL } });
  });

  it("case 53: reaches an agent through the SDK as a call that is not confirmed", async () => {
    const world = await startWorld("sqlite");
    world.target.next(reply(200, REFUSAL));
    expect(
      await new Holdpoint({ url: world.url, key: world.agent.key }).guard("pay", () => "unused")({}),
    ).toMatchObject({
      ok: false,
      ran: "maybe",
      code: "error_in_answer",
      message: expect.stringMatching(/Do not report it as done.*not_in_channel/),
    });
  });

  it("case 53: quotes the error on one line, shortened and without secrets", async () => {
    const world = await startWorld("sqlite", { env: { HOLDPOINT_SECRET_CRM: "s3cr3t-of-the-crm" } });
    world.target.next(reply(200, { ok: false, error: `bad\n\u202ekey s3cr3t-of-the-crm ${"x".repeat(2000)}` }));
    const { detail } = (await world.run("pay")).cause;
    expect(detail).toContain("bad key [redacted] xxx");
    expect(detail.length).toBeLessThanOrEqual(500);
  });

  it("case 53: does not take a refused read-back for proof", async () => {
    const world = await startWorld("sqlite", pay({ verify: { call: "GET /payments/1", within: "1ms" } }));
    world.target.next(reply(201));
    world.target.always(reply(200, { ok: false, error: "not_found" }));
    const request = await world.run("pay");
    expect(request).toMatchObject({ status: "unverified", cause: { detail: expect.stringContaining("not_found") } });
  });
});

describe("refusedWhen and retryWhen", () => {
  it("case 53: a connector's refusedWhen fails the call, and replaces the default", async () => {
    const world = await startWorld("sqlite", { crm: { refusedWhen: "has(body.error)" } });
    world.target.next(reply(200, REFUSAL), reply(200, { ok: false }), (response) => response.writeHead(204).end());
    expect(await world.run("pay", { n: 1 })).toMatchObject({
      status: "failed",
      cause: { code: "needs_person", message: expect.stringContaining("not_in_channel") },
    });
    expect((await world.run("pay", { n: 2 })).status).toBe("completed");
    expect((await world.run("pay", { n: 3 })).status).toBe("completed");
    world.target.next(reply(200, REFUSAL));
    expect(await world.run("get")).toMatchObject({ status: "failed", cause: { code: "error" } });
    expect(await world.listed()).toEqual([["crm", "failed", "refused", 1]]);
  });

  it("case 53: an action's condition takes the place of its connector's", async () => {
    const world = await startWorld("sqlite", {
      crm: { refusedWhen: "has(body.error)" },
      ...pay({ refusedWhen: false }),
    });
    world.target.always(reply(200, REFUSAL));
    expect((await world.run("pay")).status).toBe("completed");
    expect((await world.run("put")).status).toBe("failed");
  });

  it("case 53: retryWhen sees headers, comes before refusedWhen, and obeys Retry-After", async () => {
    const crm = { refusedWhen: "has(body.error)", retryWhen: "'x-busy' in headers" };
    const world = await startWorld("sqlite", { crm });
    world.target.next(reply(200, REFUSAL, { "X-Busy": "1", "Retry-After": "600" }), reply(400, {}, { "X-Busy": "1" }));
    const request = await world.send("pay");
    await world.waitsForRetry(request);
    world.clock.advance(500_000);
    await world.drain();
    expect(world.target.calls()).toHaveLength(1);
    world.clock.advance(100_000);
    await world.waitsForRetry(request, 2);
    world.clock.advance(HOUR);
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 3 });
    expect(await world.listed()).toEqual([]);
  });

  it("case 53: retryWhen alone leaves the default in force", async () => {
    const world = await startWorld("sqlite", { crm: { retryWhen: "has(body.error) && body.error == 'ratelimited'" } });
    world.target.next(reply(200, REFUSAL));
    expect((await world.run("pay")).cause.code).toBe("error_in_answer");
  });

  it("case 53: only a condition that reads the status overrules a 500 or a 429", async () => {
    const world = await startWorld("sqlite", { crm: { refusedWhen: "has(body.error)", retryWhen: "has(body.busy)" } });
    world.target.next(reply(500, REFUSAL), reply(500, { busy: true }), reply(429, REFUSAL));
    expect((await world.run("pay", { n: 1 })).status).toBe("outcome_unknown");
    expect((await world.run("pay", { n: 2 })).status).toBe("outcome_unknown");
    await world.waitsForRetry(await world.send("pay", { n: 3 }));

    await world.changePolicy({ crm: { refusedWhen: "status == 429", retryWhen: "status == 503" } });
    world.target.next(reply(429), reply(503));
    expect(await world.run("pay", { n: 4 })).toMatchObject({ status: "failed", attempts: 1 });
    await world.waitsForRetry(await world.send("pay", { n: 5 }));
  });

  it("case 53: a condition that cannot be evaluated leaves a write unknown, and says why", async () => {
    const world = await startWorld("sqlite", { crm: { refusedWhen: "body.state == 'refused'" } });
    expect(await world.run("put")).toMatchObject({
      status: "outcome_unknown",
      attempts: 1,
      cause: { detail: expect.stringMatching(/refusedWhen.*state/) },
    });
    expect((await world.run("get")).status).toBe("completed");
    expect(await world.listed()).toEqual([["crm", "outcome_unknown", "condition_failed", 1]]);
  });

  it("case 53: a body that broke off proves nothing to a condition", async () => {
    const world = await startWorld("sqlite", { crm: { refusedWhen: "has(body.error)" } });
    world.target.next((response) => response.writeHead(200).write('{"error":', () => response.socket.end()));
    expect((await world.run("pay")).status).toBe("outcome_unknown");
  });

  it("case 53: the policy's JSON Schema knows both keys", () => {
    const fits = new Ajv({ strict: false }).compile(policySchema());
    const policy = (changes) => JSON.parse(policyFor("https://crm.example.com", changes));
    expect(fits(policy({ crm: { refusedWhen: "has(body.error)" }, ...pay({ retryWhen: false }) }))).toBe(true);
    expect(fits(policy({ crm: { retryWhen: 503 } }))).toBe(false);
  });

  it("case 53: the policy refuses a condition that is wrong, or has no answer to read", () => {
    const compile = (changes) => () => compilePolicy(policyFor("https://crm.example.com", changes));
    expect(compile({ crm: { refusedWhen: "payload.id == 1" } })).toThrow(/connectors\.crm\.refusedWhen.*payload/);
    expect(compile(pay({ retryWhen: "status ==" }))).toThrow(/retryWhen: is not valid CEL/);
    expect(compile(pay({ retryWhen: true }))).toThrow(/retryWhen: must be a condition, or false/);
    expect(compile({ actions: { own: { refusedWhen: "has(body.error)" } } })).toThrow(/http or mcp/);
  });
});
