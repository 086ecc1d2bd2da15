import { describe, expect, test } from "vitest";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";
import {
  DEPLOY,
  DROP,
  entriesOf,
  expectProblem,
  PAYMENT,
  READ,
  startCrmGate,
  statusesOf,
  times,
  WRITE_FILE,
} from "./support";

describe.each(ENGINES)("submitting on %s", (engine) => {
  test("with no policy a request is held for a day, and reads back as it was answered", async () => {
    const { agent, reviewer, url } = await startGate(engine);
    const sent = { ...DEPLOY, reason: "Release 12", context: { cwd: "/srv" }, run: "release-12" };
    const request = await agent.submit({ ...sent, dryRun: false });
    expect(request).toEqual({
      ...sent,
      id: expect.any(String),
      agent: "support",
      status: "pending_approval",
      cause: { code: "default", message: "Not run yet: a person must approve it." },
      dryRun: false,
      verdict: { effect: "hold", rule: "default", policyVersion: 0 },
      call: null,
      result: null,
      digest: expect.stringMatching(/^[\da-f]{64}$/),
      flags: [],
      related: null,
      edited: null,
      approval: null,
      grant: null,
      decisions: [],
      attempts: 0,
      url: `${url}/requests/${request.id}`,
      createdAt: expect.any(String),
      updatedAt: request.createdAt,
      expiresAt: new Date(Date.parse(request.createdAt) + 86_400_000).toISOString(),
    });
    expect(await agent.read(request.id)).toEqual(request);
    expect(await reviewer.read(request.id)).toEqual(request);
  });

  test("every verdict names its rule, in the answer and in the audit", async () => {
    const gate = await startCrmGate(engine);
    const verdicts = [
      [WRITE_FILE, "approved", "rule", "allow", "routine"],
      [PAYMENT, "pending_approval", "rule", "hold", "money"],
      [DEPLOY, "pending_approval", "default", "hold", "default"],
      [{ ...DROP, action: "DB.DROPTABLE" }, "blocked", "rule", "block", "no-drops"],
      [{ ...READ, payload: {} }, "blocked", "invalid_payload", "block", "schema"],
    ];
    for (const [body, status, code, effect, rule] of verdicts) {
      const request = await gate.agent.submit(body);
      expect(request).toMatchObject({ action: body.action, status, cause: { code }, verdict: { effect, rule } });
      expect(request.cause.rule).toBe(code === "rule" ? rule : undefined);
      expect(request.cause.message).toMatch(/^Not run/);
      const data = { status, code, verdict: effect, rule, policyVersion: 1, digest: request.digest };
      expect(await entriesOf(gate, request.id)).toMatchObject([
        { type: "request.submitted", actor: "agent:support", data },
      ]);
    }
    await gate.changePolicy({ top: "default: block" });
    expect(await gate.agent.submit(DEPLOY)).toMatchObject({
      status: "blocked",
      cause: { code: "default" },
      verdict: { rule: "default", policyVersion: 2 },
    });
    expect(gate.target.received).toEqual([]);
  });

  test("an allowed connector call runs at once, and its result comes with the answer", async () => {
    const { agent, target, history } = await startCrmGate(engine);
    const request = await agent.submit(READ, 30);
    expect(request).toMatchObject({
      status: "completed",
      cause: { rule: "routine" },
      call: { method: "GET", url: `${target.url}/tickets/4821` },
      result: { status: 200, body: { ok: true } },
    });
    expect(await history(request.id)).toEqual(["request.submitted", "request.executing", "request.completed"]);
  });

  test("NUL, lone surrogates, __proto__ and numeric keys survive in every text of a request", async () => {
    const { agent, reviewer, target, verify } = await startCrmGate(engine);
    const odd = '{"2":"\\u0000","1":"\\ud800","__proto__":{"admin":true},"\\u0000":[-0,1E400,"😀"]}';
    const prose = "a\0b\ud800";
    const request = await agent.submit(
      `{"action":"payment.create","payload":${odd},"context":${odd},"reason":${JSON.stringify(prose)}}`,
    );
    await reviewer.approve(request, prose);
    const { text, body } = await agent.get(`/requests/${request.id}?wait=30`);
    for (const name of ["payload", "context"]) expect(text).toContain(`"${name}":${odd},`);
    expect(body).toMatchObject({ status: "completed", reason: prose, decisions: [{ note: prose }] });
    expect(target.received.map((call) => call.body)).toEqual([odd]);
    expect(await verify()).toMatchObject({ ok: true, absent: 0 });
  });

  test("maxPending holds against parallel submissions, counts per agent, and spares what is allowed", async () => {
    const { agent, reviewer, addAgent } = await startCrmGate(engine, { top: "maxPending: 3" });
    const requests = await times(10, (n) => agent.submit({ action: `deploy.${n % 2}`, payload: { n } }));
    expect(statusesOf(requests)).toEqual([...Array(7).fill("blocked"), ...Array(3).fill("pending_approval")]);
    expect((await agent.submit(DEPLOY)).cause).toMatchObject({ code: "queue_full", rule: "maxPending" });
    expect((await agent.submit(WRITE_FILE)).status).toBe("approved");
    expect((await (await addAgent("billing")).submit(DEPLOY)).status).toBe("pending_approval");
    await reviewer.reject(requests.find((request) => request.status === "pending_approval"));
    expect((await agent.submit(DEPLOY)).status).toBe("pending_approval");
    expect((await agent.submit(DEPLOY)).status).toBe("blocked");
  });

  test("a pause blocks even what a rule allows, until it ends", async () => {
    const { agent, gate } = await startCrmGate(engine);
    await setPaused(gate, CLI, { paused: true });
    expect(await agent.submit(READ)).toMatchObject({ status: "blocked", cause: { code: "paused" } });
    await setPaused(gate, CLI, { paused: false });
    expect((await agent.submit(READ, 30)).status).toBe("completed");
  });

  test("an idempotency key, quoted or bare, gives the same request again, and 422 for another body", async () => {
    const { agent, addAgent, history } = await startGate(engine);
    const send = (client, body, key) => client.post("/requests", body, { "idempotency-key": key });
    const first = await send(agent, DEPLOY, '"k-1"');
    const again = await send(agent, JSON.stringify({ payload: DEPLOY.payload, action: "deploy" }, null, 2), "k-1");
    expect([first.status, again.status]).toEqual([201, 200]);
    expect(again.body).toEqual(first.body);
    expect(await history(first.body.id)).toEqual(["request.submitted"]);
    for (const other of [PAYMENT, { ...DEPLOY, reason: "Now" }, { ...DEPLOY, run: "other" }])
      expectProblem(await send(agent, other, "k-1"), 422, "idempotency_mismatch", first.body.id);
    expect((await send(agent, DEPLOY, "k-2")).status).toBe(201);
    expect((await send(await addAgent("billing"), DEPLOY, "k-1")).status).toBe(201);
  });

  test("twenty parallel submissions with one key make one call, and all get its result", async () => {
    const { agent, target } = await startCrmGate(engine);
    const note = { action: "note.add", payload: {} };
    const replies = await times(20, () => agent.post("/requests?wait=30", note, { "idempotency-key": "once" }));
    expect(statusesOf(replies)).toEqual([...Array(19).fill(200), 201]);
    expect(new Set(replies.map(({ body }) => `${body.id} ${body.status}`))).toEqual(
      new Set([`${replies[0].body.id} completed`]),
    );
    expect(target.received).toHaveLength(1);
  });

  test("lists page newest first without a gap or a repeat while requests arrive, and filter", async () => {
    const { agent, reviewer, addAgent } = await startCrmGate(engine);
    const billing = await addAgent("billing");
    const ids = [];
    for (let n = 0; n < 6; n++) ids.unshift((await agent.submit({ ...(n % 2 ? DROP : DEPLOY), run: `r${n % 3}` })).id);
    const theirs = await billing.submit(DEPLOY);
    const listed = async (client, query) => (await client.get(`/requests?${query}`)).body.items.map(({ id }) => id);
    expect(await listed(reviewer, "status=&cursor=")).toEqual([theirs.id, ...ids]);
    expect(await listed(reviewer, "agent=billing")).toEqual([theirs.id]);
    expect(await listed(agent, "agent=billing")).toEqual([]);
    expect(await listed(agent, "status=blocked")).toEqual([ids[0], ids[2], ids[4]]);
    expect(await listed(agent, "action=DEPLOY&run=r0")).toEqual([ids[5]]);

    const first = (await agent.get("/requests?limit=3")).body;
    await agent.submit(DEPLOY);
    const second = (await agent.get(`/requests?limit=3&cursor=${first.next}`)).body;
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
    expect(second.next).toBeNull();
  });

  test("a page of large requests is cut short, and its cursor leads to the rest", async () => {
    const { agent } = await startGate(engine);
    await times(3, (n) => agent.submit({ action: "upload", payload: { n, data: "x".repeat(3_000_000) } }));
    const first = (await agent.get("/requests")).body;
    const second = (await agent.get(`/requests?cursor=${first.next}`)).body;
    expect([first.items.length, second.items.length, second.next]).toEqual([2, 1, null]);
  });
});
