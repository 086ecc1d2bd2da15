import { describe, expect, test } from "vitest";
import { escalateOverdue } from "@/lib/operations/execution/escalate";
import { expectProblem, until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { startNode } from "@/tests/support/gate";
import { FINANCE, large, startTeam, yes } from "./support";

const HOUR = 3_600_000;

/** Refuses the first call, and takes all others. */
function refusingOnce() {
  let calls = 0;
  return (_request, response) => response.writeHead(calls++ === 0 ? 401 : 200).end("{}");
}

describe.each(ENGINES)("where an edit meets other features, on %s", (engine) => {
  test.each([
    ["an original is not retried once its edited repeat has run", undefined, { amount: 5 }],
    ["an edit is not retried once its original has run", { amount: 5 }, undefined],
  ])("%s", async (_name, firstEdit, secondEdit) => {
    const { agent, reviewer, pay, sent } = await startTeam(engine, [], { handler: refusingOnce() });
    const first = await pay(50);
    await yes(reviewer, first, firstEdit);
    expect((await agent.read(first.id, 10)).status).toBe("failed");
    const second = await pay(50);
    await yes(reviewer, second, secondEdit);
    expect((await agent.read(second.id, 10)).status).toBe("completed");
    const retried = await reviewer.post(`/requests/${first.id}/resolve`, { resolution: "retry" });
    expectProblem(retried, 409, "wrong_status", second.id);
    expect(sent()).toHaveLength(2);
  });

  test("a failed edit is retried as it was edited", async () => {
    const { agent, reviewer, pay, sent } = await startTeam(engine, [], { handler: refusingOnce() });
    const request = await pay(50);
    await yes(reviewer, request, { amount: 5 });
    await agent.read(request.id, 10);
    await reviewer.resolve(request, "retry");
    await until(() => expect(sent()).toEqual(['{"amount":5}', '{"amount":5}']));
  });

  test("rejecting an edit turns away its original too, in that run", async () => {
    const { agent, finance, controller } = await startTeam(engine, [large("approvals: 2")]);
    const pay = (amount, run) => agent.submit({ action: "pay", payload: { amount }, run });
    const first = await pay(5000, "one");
    await yes(finance, first, { amount: 4000 });
    const { cause } = await controller.reject(first, "Not this quarter.");
    expect(cause.message).toContain('which may not run either: {"amount":4000}');
    for (const amount of [5000, 4000, 5000]) {
      const again = await pay(amount, "one");
      expect(again).toMatchObject({ status: "rejected", related: first.id, cause: { code: "already_rejected" } });
      expect(again.cause.message).toContain("Not this quarter.");
    }
    expect((await pay(5000, "two")).cause.code).toBe("edited_before");
  });

  test("a rule that an edit brings in escalates only after its own wait, which a further edit does not put off", async () => {
    const rule = large(`${FINANCE}, approvals: 2, escalate: {after: 4h, to: boss@example.com}`);
    const { boss, finance, clock, gate, pay } = await startTeam(engine, [rule]);
    const wait = (hours) => {
      clock.advance(hours * HOUR);
      return escalateOverdue(gate);
    };
    const request = await pay(10);
    await wait(5);
    const raised = (await yes(boss, request, { amount: 9000 })).body;
    await wait(3);
    expectProblem(await yes(boss, raised), 403, "not_approver");
    const lowered = (await yes(finance, raised, { amount: 8000 })).body;
    await wait(1);
    expect((await boss.approve(lowered)).status).toBe("approved");
  });

  test("an edit expires as soon as its own rule says, and never later than the original", async () => {
    const { finance, controller, clock, pay } = await startTeam(engine, [large("approvals: 2, expireAfter: 1h")]);
    const raised = (await yes(finance, await pay(10), { amount: 9000 })).body;
    const short = await pay(5000);
    expect((await yes(finance, short, { amount: 5 })).body.expiresAt).toBe(short.expiresAt);
    clock.advance(HOUR + 1000);
    expectProblem(await yes(controller, raised), 409, "expired");
  });

  test("the editor's note reaches the agent past a later approval, and a note on the original does not", async () => {
    const { finance, controller, reviewer, pay } = await startTeam(engine, [large(`${FINANCE}, approvals: 2`)]);
    const edit = async (person, { id, digest }, amount, note = undefined) =>
      (await person.post(`/requests/${id}/decision`, { decision: "approve", digest, payload: { amount }, note })).body;
    const raised = await edit(reviewer, await pay(10), 2000, "With the fee.");
    await finance.approve(raised);
    expect((await controller.approve(raised)).cause.message).toContain("With the fee.");

    const noted = await finance.approve(await pay(5000), "Fine as it is.");
    expect((await edit(controller, noted, 4000)).cause.message).not.toContain("Fine as it is.");
    const doubted = await finance.approve(await pay(6000), "Fine as it is.");
    expect((await controller.reject(doubted)).cause.message).not.toContain("Fine as it is.");
  });

  test("when approvals and edits race on two nodes, only a version that two people approved runs, once", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const other = await startNode(team.env, team.clock);
    const people = [team.finance, other.api(team.controller.token), team.boss, other.api(team.reviewer.token)];
    const race = async (_, round) => {
      const request = await team.pay(5000, { round });
      const edits = people.map((_, n) => ((round >> n) & 1 ? { amount: 2000 + n, round } : undefined));
      const replies = await Promise.all(people.map((person, n) => yes(person, request, edits[n])));
      const counted = edits.filter((_, n) => replies[n].status === 200);
      expect(replies.filter(({ status }) => status === 409)).toHaveLength(people.length - counted.length);
      const edit = counted.find(Boolean);
      if (!edit) expect(counted).toHaveLength(2);
      else {
        const edited = await team.agent.read(request.id);
        expect(edited).toMatchObject({ status: "pending_approval", payload: edit });
        await people[(edits.indexOf(edit) + 1) % people.length].approve(edited);
      }
      expect((await team.agent.read(request.id, 20)).status).toBe("completed");
      return JSON.stringify(edit ?? request.payload);
    };
    const approved = await Promise.all(Array.from({ length: 16 }, race));
    expect(team.sent().sort()).toEqual(approved.sort());
    expect(await team.gate.store.read.lanes()).toEqual([]);
    expect(other.faults).toEqual([]);
  });
});
