import { describe, expect, test } from "vitest";
import { exportAudit } from "@/lib/operations/audit/export";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import { operationsFor } from "@/lib/server/operations";
import { DEPLOY, expectProblem, NOTE, PAYMENT, READ, WRITE_FILE } from "@/tests/api/support";
import { exportLines } from "@/tests/audit/support";
import { found } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { INJECTION, MARKER, startErasing } from "./support";

const SECRET = { payload: { to: MARKER }, reason: `for ${MARKER}`, context: { cwd: MARKER }, run: "task" };

describe.each(ENGINES)("erasing a request on %s", (engine) => {
  test("every content, copy and unsalted hash goes, the chain verifies, and other requests stay", async () => {
    const world = await startErasing(engine);
    const { agent, reviewer, admin, sql, tablesWith, gate } = world;
    const other = await agent.submit(NOTE, 30);
    const body = { ...PAYMENT, ...SECRET };
    const { id, digest } = (await agent.post("/requests", body, { "idempotency-key": "k" })).body;
    const edit = { decision: "approve", digest, note: `ok ${MARKER}`, payload: { to: MARKER, text: INJECTION } };
    // The finding in the edit has it held once more.
    await reviewer.approve((await reviewer.post(`/requests/${id}/decision`, edit)).body);
    expect(await agent.read(id, 30)).toMatchObject({ status: "completed", flags: ["injection"] });
    expect(await found(reviewer, MARKER)).toContain(id);
    const [row] = await sql(`select fingerprint, original, result_hash from requests where id = '${id}'`);
    const hashes = [
      ...Object.values(row),
      row.original.slice(-10),
      ...(await sql("select hash from findings union select body_hash from idempotency_keys")).map(({ hash }) => hash),
    ];
    expect(await tablesWith(MARKER, ...hashes)).toEqual([
      "contents",
      "findings",
      "idempotency_keys",
      "requests",
      "runs",
    ]);

    const erasure = await world.erase({ id });
    expect(erasure).toMatchObject({ id, repeats: 0, equal: [], lingers: false });
    expect(await tablesWith(MARKER, ...hashes)).toEqual([]);
    expect(await found(reviewer, MARKER)).toEqual([]);
    expect(await agent.read(id)).toMatchObject({
      status: "completed",
      erased: ["payload", "result"],
      cause: { message: expect.stringContaining("Its payload and result have since been erased") },
      ...{ payload: {}, context: null, reason: null, call: null, result: null },
      decisions: [{ by: reviewer.email, note: null }],
    });
    expect(await agent.read(other.id)).toEqual(other);
    expect((await reviewer.get(`/audit?request=${id}`)).body.items[0]).toMatchObject({
      type: "request.erased",
      actor: `user:${admin.email}`,
    });
    const whole = { ok: true, erased: erasure.contents, absent: 0 };
    expect(await world.verify()).toMatchObject(whole);
    expect(await verifyExport(await exportLines(world))).toMatchObject(whole);
    expect(await world.erase({ id })).toMatchObject({ contents: 0 });

    for (const path of ["/requests", "/runs/task", "/audit/export?format=csv", "/usage", "/jobs"])
      expect((await reviewer.get(path)).status, path).toBe(200);
    const pages = operationsFor(gate, (error) => expect.unreachable(error));
    const next = await agent.submit({ ...DEPLOY, run: "task" });
    const reads = [
      pages.reviewRequest(admin.actor, { id }),
      pages.reviewRequest(admin.actor, { id: next.id }),
      pages.getHistory(admin.actor, { id }),
      pages.calibrateAgent(admin.actor, { name: "support" }),
      pages.replayDraft(admin.actor, { text: "default: block" }),
      pages.suggestRules(admin.actor, { text: "" }),
    ];
    for (const answer of await Promise.all(reads)) expect(answer.problem).toBeUndefined();
  });

  test.each([`refund-${MARKER}`, "0d9c1a52-7a3e-4b8f-9c61-5e2f7d4b8a10"])(
    "F41: the replayed key %s finds the erased request, runs nothing and keeps no name",
    async (key) => {
      const { agent, erase, target, tablesWith } = await startErasing(engine);
      const send = (body) => agent.post("/requests?wait=30", body, { "idempotency-key": key });
      const { body: first } = await send(NOTE);
      await erase(first);
      expect(await tablesWith(MARKER)).toEqual([]);
      const replay = await send(NOTE);
      expect(replay).toMatchObject({ status: 200, body: { id: first.id, status: "completed" } });
      expect(replay.body.cause.message).toMatch(/^Not repeated.*can no longer be compared/);
      expectProblem(await send(PAYMENT), 422, "idempotency_mismatch");
      expect(target.received).toHaveLength(1);
    },
  );

  test("an open or unsettled request is refused with what to do first, and so is one without a confirmation", async () => {
    const { agent, reviewer, admin, tryErasing, erase } = await startErasing(engine);
    const held = await agent.submit(DEPLOY);
    const running = await agent.submit({ ...WRITE_FILE, claim: "mine" });
    const failed = await agent.submit({ ...NOTE, payload: { text: "refuse" } }, 30);
    expectProblem(await tryErasing(held), 409, "wrong_status", "Reject or cancel it first");
    expectProblem(await tryErasing(running), 409, "wrong_status", "Wait until it has ended");
    expectProblem(await tryErasing(failed), 409, "wrong_status", "Say first whether it ran");
    await reviewer.resolve(failed, "did_not_run");
    expectProblem(await admin.post(`/requests/${failed.id}/erase`), 400, "invalid_input", "confirm must be true");
    expect((await agent.read(failed.id)).payload).toEqual({ text: "refuse" });
    expect((await erase(failed)).contents).toBeGreaterThan(0);
  });

  test("a failure that was the agent's business can be erased, and then no longer retried", async () => {
    const { agent, reviewer, erase } = await startErasing(engine);
    const failed = await agent.submit({ ...READ, payload: { id: "missing" } }, 30);
    expect(failed).toMatchObject({ status: "failed", cause: { code: "error" } });
    await erase(failed);
    const retry = await reviewer.post(`/requests/${failed.id}/resolve`, { resolution: "retry" });
    expectProblem(retry, 409, "wrong_status", "payload was erased");
  });

  test("a failed write is still not retried after the equal one that ran is erased", async () => {
    const statuses = [403, 403, 200, 200];
    const handler = (_request, response) => response.writeHead(statuses.shift()).end();
    const { agent, reviewer, erase } = await startErasing(engine, { handler });
    const [failed, unrelated] = [await agent.submit(NOTE, 30), await agent.submit({ ...NOTE, payload: {} }, 30)];
    const ran = await agent.submit(NOTE, 30);
    await erase(ran);
    const retry = await reviewer.post(`/requests/${failed.id}/resolve`, { resolution: "retry" });
    expectProblem(retry, 409, "wrong_status", `${ran.id} is completed`);
    await reviewer.resolve(unrelated, "retry");
  });

  test("repeats that were turned away go with it, and an equal request of its own is named", async () => {
    const { agent, reviewer, erase, tablesWith, verify } = await startErasing(engine);
    const first = await agent.submit({ ...DEPLOY, ...SECRET });
    await reviewer.reject(first, `Never ${MARKER}`);
    for (const _ of [1, 2]) expect((await agent.submit({ ...DEPLOY, ...SECRET })).cause.message).toContain(MARKER);
    const equal = await agent.submit({ ...DEPLOY, ...SECRET, run: "another" });
    expect(await erase(first)).toMatchObject({ repeats: 2, equal: [equal.id] });
    await erase(await reviewer.reject(equal));
    expect(await tablesWith(MARKER)).toEqual([]);
    expect(await verify()).toMatchObject({ ok: true, absent: 0 });
  });

  test("F28: what its run reported goes only when asked for, the answer says if it stays, and other runs keep theirs", async () => {
    const { agent, erase, tablesWith, verify } = await startErasing(engine);
    await agent.send("PUT", "/runs/task", { input: MARKER });
    await agent.post("/runs/task/steps", { kind: "tool", name: "read", content: INJECTION });
    await agent.post("/runs/other/steps", { kind: "tool", name: "read", content: "kept" });
    const request = await agent.submit({ ...READ, run: "task" }, 30);
    await agent.post("/runs/task/finish", { output: MARKER, error: MARKER });
    expect((await erase(request)).runKept).toEqual({ agent: "support", run: "task" });
    expect((await agent.get("/runs/task")).body.input).toBe(MARKER);
    expect((await erase(request, { run: true })).runKept).toBeNull();
    expect(await tablesWith(MARKER)).toEqual([]);
    expect((await agent.get("/runs/task")).body).toMatchObject({ input: null, output: null, status: "failed" });
    expect((await agent.get("/runs/other")).body.transcript[0].content).toBe("kept");
    expect(await verify()).toMatchObject({ ok: true, absent: 0 });
  });

  test("a grant made from it ends, and keeps none of its values", async () => {
    const { agent, reviewer, erase, tablesWith } = await startErasing(engine);
    const request = await reviewer.approve(await agent.submit({ ...PAYMENT, payload: { to: MARKER } }));
    await agent.read(request.id, 30);
    const grant = await reviewer.post("/grants", { request: request.id, digest: request.digest, for: "1h" });
    expect(grant.status, grant.text).toBeLessThan(300);
    expect(grant.text).toContain(MARKER);
    await erase(request);
    expect(await tablesWith(MARKER)).toEqual([]);
    expect((await agent.submit({ ...PAYMENT, payload: { to: MARKER } })).status).toBe("pending_approval");
  });

  test("verify tells a missing content from an erased one, also when the erasure comes during an export", async () => {
    const world = await startErasing(engine);
    const [erased, robbed] = [await world.agent.submit(NOTE, 30), await world.agent.submit(READ, 30)];
    const begun = await exportAudit(world.gate, CLI, {});
    const { contents } = await world.erase(erased);
    let file = "";
    for await (const piece of begun) file += piece;
    expect(await verifyExport(file.split("\n"))).toMatchObject({ ok: true, erased: contents, absent: 0 });

    const [{ seq }] = await world.sql(`select seq from requests where id = '${robbed.id}'`);
    await world.sql(`delete from contents where request = ${seq} and name = 'payload'`);
    const finding = { ok: true, erased: contents, absent: 1, firstAbsent: Number(seq) };
    expect(await world.verify()).toMatchObject(finding);
    expect(await verifyExport(await exportLines(world))).toMatchObject(finding);
  });
});
