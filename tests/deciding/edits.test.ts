import { describe, expect, test } from "vitest";
import { DEPLOY, entriesOf, expectProblem, until, watchTables } from "@/tests/api/support";
import { ATTACK } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { FINANCE, large, startTeam, yes } from "./support";

describe.each(ENGINES)("edits on %s", (engine) => {
  test("case 16: a blocked edit is refused, the action cannot change, and a valid edit keeps both versions", async () => {
    const team = await startTeam(engine);
    const { reviewer, agent } = team;
    const request = await team.pay(50, { to: "shop" });
    const decision = `/requests/${request.id}/decision`;
    const nothingStored = await watchTables(team);
    const blocked = await yes(reviewer, request, { amount: 50, to: "rival" });
    expectProblem(blocked, 422, "edit_blocked", "no-rivals");
    expect(blocked.body.cause).toMatchObject({ code: "rule", rule: "no-rivals" });
    expect((await yes(reviewer, request, { amount: "5" })).body.cause.code).toBe("invalid_payload");
    expectProblem(await yes(reviewer, { ...request, digest: "other" }, { amount: 5 }), 409, "stale_digest");
    for (const more of [{ action: "drop" }, { context: {} }, { payload: "{}" }, { decision: "reject", payload: {} }]) {
      const reply = await reviewer.post(decision, { decision: "approve", digest: request.digest, ...more });
      expectProblem(reply, 400, "invalid_input");
    }
    await nothingStored();
    expect(await agent.read(request.id)).toEqual(request);

    const edit = '{"amount":10.50,"id":9007199254740993}';
    const reply = await reviewer.post(
      `${decision}?wait=10`,
      `{"decision":"approve","digest":"${request.digest}","payload":${edit}}`,
    );
    expect(reply.text).toContain(`"payload":${edit}`);
    expect(reply.body).toMatchObject({
      status: "completed",
      edited: { by: reviewer.email, original: request.payload },
    });
    expect(reply.body.digest).not.toBe(request.digest);
    expect(team.sent()).toEqual([edit]);
    const exported = (await reviewer.get(`/audit/export?request=${request.id}`)).text.trim().split("\n");
    const payloads = exported.map((line) => JSON.parse(line)).filter(({ contents }) => contents?.payload);
    expect(payloads.map(({ type, contents }) => [type, contents.payload.text])).toEqual([
      ["request.submitted", '{"amount":50,"to":"shop"}'],
      ["request.edited", edit],
    ]);
    expect(await team.verify()).toMatchObject({ ok: true });
  });

  test("case 23: the agent is told what ran, and its original is held even where a rule now allows it", async () => {
    const team = await startTeam(engine);
    const first = await team.pay(50, { to: "wrong" });
    await yes(team.reviewer, first, { amount: 50, to: "right" });
    const { cause } = await team.agent.read(first.id, 10);
    expect(cause.message).toMatch(/edited.*do not send or run your original.*ran instead.*"to":"right"/);
    await team.change(["id: all, action: pay, effect: allow"]);
    const again = await team.pay(50, { to: "wrong" });
    expect(again).toMatchObject({ status: "pending_approval", related: first.id, flags: ["edited_before"] });
    expect((await team.pay(50, { to: "right" })).status).toBe("approved");
    await team.reviewer.reject(again);
    team.clock.advance(25 * 3_600_000);
    expect((await team.pay(50, { to: "wrong" })).status).toBe("approved");
  });

  test("an agent can claim an edited request only with its new digest, and by saying that it knows", async () => {
    const { agent, reviewer } = await startTeam(engine);
    const request = await agent.submit({ ...DEPLOY, context: { cwd: "/srv" }, reason: "Asked to" });
    const { digest, context } = (await yes(reviewer, request, { service: "docs" })).body;
    expect(context).toEqual({ cwd: "/srv" });
    const claim = (body) => agent.post(`/requests/${request.id}/claim`, { claim: "c", ...body });
    expectProblem(await claim({ digest: request.digest, edited: true }), 409, "stale_digest");
    expectProblem(await claim({ digest }), 422, "edit_not_acknowledged");
    const joined = await agent.post("/requests", { ...DEPLOY, context, join: true, claim: "c" });
    expect(joined.body).toMatchObject({ id: request.id, claimed: false, payload: { service: "docs" } });
    expect((await claim({ digest, edited: true })).body.status).toBe("executing");
  });

  test("an edit that changes nothing is a plain approval", async () => {
    const team = await startTeam(engine);
    const request = await team.agent.submit({ action: "deploy", payload: { b: 1, a: 2 } });
    const { body } = await yes(team.reviewer, request, { a: 2, b: 1 });
    expect(body).toMatchObject({ status: "approved", edited: null, digest: request.digest });
    expect(await team.history(request.id)).toEqual(["request.submitted", "request.approved"]);
  });

  test("an edit must fit the limits and the scope, and gives back what it no longer costs", async () => {
    const team = await startTeam(engine, [], { top: "limits: [{id: spend, count: cost, max: 100, per: 1d}]" });
    const [one, other] = [await team.pay(60), await team.pay(30)];
    expect((await yes(team.reviewer, one, { amount: 71 })).body.cause).toMatchObject({ code: "limit", rule: "spend" });
    expect((await yes(team.reviewer, one, { amount: -1 })).body.cause.code).toBe("limit");
    expect((await yes(team.reviewer, one, { amount: 70 })).status).toBe(200);
    expect((await team.pay(1)).status).toBe("blocked");
    await yes(team.reviewer, other, { amount: 5 });
    expect((await team.pay(25)).status).toBe("pending_approval");
    const confined = await team.addAgent("confined", { when: "payload.service == 'web'" });
    const reply = await yes(team.reviewer, await confined.submit(DEPLOY), { service: "db" });
    expect(reply.body.cause.code).toBe("out_of_scope");
  });

  test("an injection in an edit blocks it, or has it looked at again", async () => {
    const strict = await startTeam(engine, [], { top: "injection: {content: block}" });
    const refused = await yes(strict.reviewer, await strict.pay(5), { amount: 5, memo: ATTACK });
    expect(refused.body.cause.code).toBe("injection");
    expect((await strict.pay(6)).cause.code).toBe("default");
    const team = await startTeam(engine);
    const { body } = await yes(team.reviewer, await team.pay(5), { amount: 5, memo: ATTACK });
    expect(body).toMatchObject({ status: "pending_approval", cause: { code: "injection" }, flags: ["injection"] });
    expect((await team.reviewer.approve(body)).status).toBe("approved");
  });

  test("the edited version is an equal for the duplicate guard, both ways", async () => {
    const team = await startTeam(engine, [], { handler: (request) => request.socket.destroy() });
    const [first, second] = [await team.pay(1), await team.pay(2)];
    await yes(team.reviewer, first, { amount: 7 });
    expect((await team.agent.read(first.id, 10)).status).toBe("outcome_unknown");
    const duplicate = { status: "pending_approval", cause: { code: "duplicate" }, related: first.id };
    expect(await team.pay(7)).toMatchObject(duplicate);
    expect((await yes(team.reviewer, second, { amount: 7 })).body).toMatchObject(duplicate);
    expect(team.sent()).toHaveLength(1);
  });

  test("an edit starts the count again, is for those who may approve, and names the rule that it lifts", async () => {
    const team = await startTeam(engine, [large(`${FINANCE}, approvals: 2`)]);
    const { finance, controller, reviewer } = team;
    const request = await team.pay(5000);
    expectProblem(await yes(reviewer, request, { amount: 999 }), 403, "not_approver", "finance@example.com");
    await finance.approve(request);
    const lowered = (await yes(controller, request, { amount: 4000 })).body;
    expect(lowered).toMatchObject({ status: "pending_approval", approval: { by: [controller.email] } });
    expectProblem(await yes(finance, request), 409, "stale_digest");
    expect((await team.page("listInbox", finance, { mine: true })).items).toMatchObject([
      { edited: true, payloadStart: '{"amount":4000}' },
    ]);
    const small = (await yes(controller, lowered, { amount: 999 })).body;
    expect(small).toMatchObject({ status: "approved", approval: null, edited: { original: { amount: 5000 } } });
    const edits = (await entriesOf(team, request.id)).filter(({ type }) => type === "request.edited");
    expect(edits.map(({ data }) => data.lifted)).toEqual([undefined, ["large"]]);

    const raised = (await yes(reviewer, await team.pay(10), { amount: 2000 })).body;
    expect(raised).toMatchObject({ status: "pending_approval", approval: { by: [] }, decisions: [] });
    await until(() => expect(team.sent()).toEqual(['{"amount":999}']));
  });

  test("a preview stores nothing, and what it showed is what runs", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const { id, digest } = await team.pay(5000);
    const preview = (payload) => team.page("previewEdit", team.reviewer, { id, digest, payload });
    const nothingStored = await watchTables(team);
    expect(await preview('{"amount": 5000}')).toMatchObject({ changed: false, outcome: "waits" });
    expect(await preview('{"amount": 5, "to": "rival"}')).toMatchObject({ outcome: "blocked" });
    const shown = await preview('{"amount": 9.90}');
    expect(shown).toMatchObject({ outcome: "runs", lifted: ["large"], payload: '{"amount":9.90}' });
    for (const payload of ["{", "[]", '{"a":1,"a":2}']) {
      const { problem } = await team.operations.previewEdit(team.reviewer.actor, { id, digest, payload });
      expect(problem.status).toBe(400);
    }
    const decision = { id, digest, decision: "approve", preview: shown.preview } as const;
    const other = await team.operations.decideRequest(team.reviewer.actor, { ...decision, payload: '{"amount":99}' });
    expect(other.problem.code).toBe("stale_digest");
    await nothingStored();
    const decided = await team.page("decideRequest", team.reviewer, { ...decision, payload: '{"amount": 9.90}' });
    expect(decided).toMatchObject({ status: "approved", call: shown.call });
  });
});
