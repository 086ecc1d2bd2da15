import { describe, expect, test } from "vitest";
import { escalateOverdue } from "@/lib/operations/execution/escalate";
import { changeRole } from "@/lib/operations/identity/change-role";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { compilePolicy } from "@/lib/policy/compile";
import { DEPLOY, expectProblem, statusesOf, times, until } from "@/tests/api/support";
import { startChannels } from "@/tests/notify/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { FINANCE, idsOf, large, startTeam, yes } from "./support";

test.each([
  ["effect: hold, approvers: [a@example.com, A@example.com], approvals: 2", "can never be met"],
  ["effect: hold, approvers: []", "name nobody"],
  ["effect: hold, approvers: finance", "e-mail address"],
  ["effect: hold, approvals: 0", "whole number"],
  ["effect: hold, escalate: {after: 1h}", "e-mail address"],
  ["effect: allow, approvals: 2", "only with effect: hold"],
])("a rule with %s refuses the policy", (keys, cause) => {
  expect(() => compilePolicy(`rules: [{id: r, action: pay, ${keys}}]`)).toThrow(cause);
});

describe.each(ENGINES)("who decides on %s", (engine) => {
  test("it takes different people, each of them named, and an admin has no bypass", async () => {
    const team = await startTeam(engine, [large(`${FINANCE}, approvals: 2`)]);
    const { finance, controller, boss, agent } = team;
    const request = await team.pay(5000);
    expectProblem(await yes(boss, request), 403, "not_approver", "controller@example.com");
    expect(statusesOf(await times(3, () => yes(finance, request)))).toEqual([200, 409, 409]);
    expectProblem(await yes(finance, request), 409, "already_approved");
    expect(await agent.read(request.id, 0.05)).toMatchObject({
      status: "pending_approval",
      cause: { message: expect.stringContaining("needs 1 more approval, from controller@example.com") },
      approval: { by: [finance.email], rules: [{ rule: "large", missing: 1, from: [controller.email] }] },
    });
    expect((await team.page("reviewRequest", boss, { id: request.id })).can).toMatchObject({
      decide: true,
      approve: false,
      edit: false,
      whyNotApprove: expect.stringContaining("controller@example.com"),
    });
    await controller.approve(request);
    expect((await agent.read(request.id, 10)).status).toBe("completed");
    expect((await team.history(request.id)).slice(1, 3)).toEqual(["request.partly_approved", "request.approved"]);
    expect((await team.page("getUsage", boss)).decisions.approved).toBe(1);
    expect((await boss.approve(await team.pay(5))).status).toBe("approved");
  });

  test("every matching rule must be met, in either order, and anyone's rejection ends it", async () => {
    const rules = [
      "id: plain, action: pay, effect: hold",
      large("approvals: 2"),
      "id: top, effect: hold, approvers: boss@example.com",
    ];
    const team = await startTeam(engine);
    for (const order of [rules, rules.toReversed()]) {
      await team.change(order);
      const request = await team.pay(5000, { first: order[0] });
      await team.finance.approve(request);
      expect((await team.controller.approve(request)).status).toBe("pending_approval");
      expectProblem(await yes(team.reviewer, request), 403, "not_approver");
      expect((await team.boss.approve(request)).status).toBe("approved");
    }
    const request = await team.pay(6000);
    await team.boss.approve(request);
    expect((await team.reviewer.reject(request)).status).toBe("rejected");
    expect(await team.sql("select * from lanes")).toEqual([]);
  });

  test("an approval counts only while its person decides", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const { finance, controller, reviewer, agent, gate } = team;
    const request = await team.pay(5000);
    await finance.approve(request);
    await changeRole(gate, CLI, { email: finance.email, role: "auditor" });
    expect((await controller.approve(request)).approval.by).toEqual([controller.email]);
    const [gone, kept] = [await agent.submit(DEPLOY), await agent.submit({ ...DEPLOY, payload: {} })];
    await controller.approve(gone);
    await reviewer.approve(kept);
    await revokeUser(gate, CLI, { email: controller.email });
    const claim = ({ id, digest }) => agent.post(`/requests/${id}/claim`, { claim: "c", digest });
    expectProblem(await claim(gone), 409, "wrong_status");
    expect((await agent.read(gone.id)).cause.code).toBe("approval_lapsed");
    expect((await claim(kept)).status).toBe(200);
  });

  test("a stricter policy sends it back for what is missing, and a looser one lets it go", async () => {
    const team = await startTeam(engine);
    const { finance, controller, agent, gate } = team;
    const [request, other] = [await team.pay(5000), await team.pay(6000)];
    await setPaused(gate, CLI, { paused: true });
    await finance.approve(request);
    await team.change([large(`${FINANCE}, approvals: 2`)]);
    await setPaused(gate, CLI, { paused: false });
    await until(async () => expect((await agent.read(request.id)).cause.code).toBe("approval_lapsed"));
    await until(async () => expect((await team.page("listInbox", team.reviewer)).mine).toBe(0));
    expect(team.sent()).toEqual([]);
    expect((await controller.approve(request)).status).toBe("approved");
    await finance.approve(other);
    await team.change([]);
    expect((await finance.approve(other)).status).toBe("approved");
  });

  test("a retry, alone or in a group, is no way around the approvers", async () => {
    let answer = (_request, response) => response.writeHead(403).end();
    const team = await startTeam(engine, [], { handler: (request, response) => answer(request, response) });
    const { reviewer, finance, controller, agent } = team;
    const [one, other] = [await team.pay(5000), await team.pay(6000)];
    const status = (request, wanted) => until(async () => expect((await agent.read(request.id)).status).toBe(wanted));
    for (const request of [one, other]) await finance.approve(request).then(() => status(request, "failed"));
    await team.change([large(`${FINANCE}, approvals: 2`)]);
    await reviewer.resolve(one, "retry");
    const [{ connector, fault, upTo }] = await team.page("listAttention", reviewer);
    await team.page("retryGroup", controller, { connector, fault, upTo });
    for (const request of [one, other]) await status(request, "pending_approval");
    expect(team.sent()).toHaveLength(2);

    answer = (request) => request.socket.destroy();
    await controller.approve(one);
    await status(one, "outcome_unknown");
    await finance.post(`/requests/${one.id}/resolve`, { resolution: "retry", attempts: 2 });
    await status(one, "pending_approval");
    expect(team.sent()).toHaveLength(3);
    expectProblem(await yes(finance, one, { amount: 5 }), 409, "wrong_status", "no longer be edited");
  });

  test("mine is what I can still approve, oldest first, under any filter", async () => {
    const team = await startTeam(engine, [large(`${FINANCE}, approvals: 2`)]);
    const { finance, controller, reviewer, page } = team;
    const billing = await team.addAgent("billing");
    const all = [await team.pay(5000), await team.pay(5), await billing.submit(DEPLOY), await team.pay(6000)];
    const ids = (...positions) => positions.map((position) => all[position].id);
    await finance.approve(all[0]);
    expect(idsOf(await page("listInbox", reviewer, { mine: true }))).toEqual(ids(1, 2));
    expect(idsOf(await page("listInbox", finance, { mine: true }))).toEqual(ids(1, 2, 3));
    expect(idsOf(await page("listInbox", controller, { mine: true }))).toEqual(ids(0, 1, 2, 3));
    const filtered = await page("listInbox", finance, { action: "PAY", limit: 2 });
    expect(idsOf(filtered)).toEqual(ids(0, 1));
    expect(filtered).toMatchObject({ more: true, total: 4, mine: 3, groups: [{ action: "pay", pending: 3 }] });
    expect(filtered.items.map(({ can }) => can.approve)).toEqual([false, true]);
    expect((await page("listInbox", await team.addUser("audit@example.com", "auditor"))).mine).toBe(0);
    await reviewer.reject(all[1]);
    const newest = (await reviewer.get("/requests?action=pay&limit=2")).body;
    expect(idsOf(newest)).toEqual(ids(3, 1));
    expect(idsOf((await reviewer.get(`/requests?action=pay&cursor=${newest.next}`)).body)).toEqual(ids(0));
  });

  test("it escalates once, and one approval of several is no news", async () => {
    const rule = `{id: two, effect: hold, approvals: 2, approvers: [reviewer@example.com, finance@example.com], escalate: {after: 1h, to: boss@example.com}}`;
    const world = await startChannels(engine, { policy: `rules: [${rule}]` });
    const boss = await world.addUser("boss@example.com", "admin");
    const request = await world.ask();
    await world.reviewer.approve(request);
    expect(await world.news()).toEqual(["Approval needed: support asks for deploy"]);
    expect(await world.news(59 * 60_000)).toEqual([]);
    expectProblem(await yes(boss, request), 403, "not_approver");
    world.clock.advance(61_000);
    await times(2, () => escalateOverdue(world.gate));
    expect(await world.news()).toEqual(["Still waiting: support asks for deploy"]);
    expect(await world.news(2 * 3_600_000)).toEqual([]);
    expect((await boss.approve(request)).status).toBe("approved");
    expect(await world.history(request.id)).toEqual(
      ["submitted", "partly_approved", "escalated", "approved"].map((type) => `request.${type}`),
    );
    expect(await world.verify()).toMatchObject({ ok: true });
  });
});
