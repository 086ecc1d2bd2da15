import { describe, expect, test } from "vitest";
import { HOUR } from "@/lib/model/time";
import { expectProblem } from "@/tests/api/support";
import { ATTACK } from "@/tests/guards/support";
import { ENGINES } from "@/tests/support/engines";
import { mail, note, startGrants, verdictOf } from "./support";

const PASSES = "approved grant";
const holding = (id, word, more = "") =>
  `- {id: ${id}, action: send, when: "text.contains('${word}')", effect: hold${more}}`;

describe.each(ENGINES)("what a grant never overrides, on %s", (engine) => {
  test("a limit, and a request that the limit blocks uses none of the count", async () => {
    const top = "limits: [{id: mails, action: send, max: 2, per: 1h}]";
    const { allow, verdict, grant: read } = await startGrants(engine, { top });
    const grant = await allow();
    expect([await verdict(mail("a")), await verdict(mail("b"))]).toEqual([PASSES, "blocked limit"]);
    expect((await read(grant)).used).toBe(1);
  });

  test("a tainted run, not even for a read or for what it let through before", async () => {
    const { allow, verdict, agent, claim } = await startGrants(engine);
    await allow();
    const peek = { action: "peek", payload: {}, run: "r" };
    await allow(peek, {});
    const earlier = [await agent.submit(mail("a", { run: "r" })), await agent.submit(peek)];
    expect(earlier.map(verdictOf)).toEqual([PASSES, PASSES]);
    await agent.post("/runs/r/steps", { kind: "tool", name: "page", content: ATTACK });
    for (const body of [mail("b", { run: "r" }), peek, mail(ATTACK, { run: "s" })])
      expect(await verdict(body)).toMatch(/^pending_approval/);
    for (const request of earlier) {
      expect((await claim(request)).status).toBe(409);
      expect(await agent.read(request.id)).toMatchObject({ grant: null, cause: { code: "injection" } });
    }
    expect(await verdict(mail("b", { run: "clean" }))).toBe(PASSES);
  });

  test("a stopped run", async () => {
    const { allow, verdict } = await startGrants(engine, { top: "breaker: {repeats: 2}" });
    await allow();
    const verdicts = [];
    for (const subject of "aab") verdicts.push(await verdict(mail(subject, { run: "r" })));
    expect(verdicts).toEqual([PASSES, "blocked loop", "blocked loop"]);
  });

  test("an equal call that may have run", async () => {
    const handler = (request, response, { body }) =>
      body.includes("lost") ? request.socket.destroy() : response.end();
    const { allow, verdict, agent } = await startGrants(engine, { handler });
    await allow(note("first"), { free: ["/payload/text"] });
    expect((await agent.submit(note("lost"), 20)).status).toBe("outcome_unknown");
    expect(await verdict(note("lost"))).toBe("pending_approval duplicate");
  });

  test("a rejection, in any run, unless the grant was made from a later yes to that very call", async () => {
    const { allow, verdict, agent, reviewer } = await startGrants(engine);
    for (const subject of ["no", "later"]) await reviewer.reject(await agent.submit(mail(subject, { run: "r" })));
    await allow(mail("later", { run: "s" }));
    expect(await verdict(mail("no", { run: "r" }))).toBe("rejected already_rejected");
    expect(await verdict(mail("no", { run: "t" }))).toBe("pending_approval default");
    expect(await verdict(mail("later", { run: "t" }))).toBe(PASSES);
  });

  test("a hold rule that did not match the approved request, or whose condition has changed", async () => {
    const rules = [holding("tickets", "ticket"), holding("legal", "lawyer")].join("\n  ");
    const { allow, verdict, changePolicy } = await startGrants(engine, { rules });
    expect((await allow(mail("ticket 1"))).rules).toEqual(["tickets"]);
    expect(await verdict(mail("ticket 2"))).toBe(PASSES);
    expect(await verdict(mail("ticket 3, for the lawyer"))).toBe("pending_approval rule");
    await changePolicy({ rules: holding("tickets", "tick") });
    expect(await verdict(mail("ticket 4"))).toBe("pending_approval rule");
  });

  test.each([", approvals: 2", ", approvers: [reviewer@example.com]"])("a rule with%s", async (need) => {
    const world = await startGrants(engine, { rules: holding("tickets", "ticket") });
    const { allow, verdict, agent, reviewer, claim } = world;
    const second = await world.addUser("second@example.com", "reviewer");
    await allow(mail("ticket 1"));
    const earlier = await agent.submit(mail("ticket 2"));
    await world.changePolicy({ rules: holding("tickets", "ticket", need) });
    expect(await verdict(mail("ticket 3"))).toBe("pending_approval rule");
    expect((await claim(earlier)).status).toBe(409);
    let request = await reviewer.approve(await agent.read(earlier.id));
    if (request.status !== "approved") request = await second.approve(request);
    expectProblem(await world.ask(request), 409, "not_grantable", "several or named");
    expect((await claim(request)).body.cause.code).toBe("decision");
  });

  test("but a rule that only escalates needs one reviewer, and so takes a grant", async () => {
    const world = await startGrants(engine);
    await world.changePolicy({
      rules: holding("tickets", "ticket", ", escalate: {after: 1h, to: [reviewer@example.com]}"),
    });
    await world.allow(mail("ticket 1"));
    const request = await world.agent.submit(mail("ticket 2"));
    expect((await world.claim(request)).body).toMatchObject({ status: "executing", cause: { code: "grant" } });
  });

  test("a new hold rule or the end of its time, for a request that has not started", async () => {
    const { allow, agent, claim, changePolicy, clock } = await startGrants(engine);
    await allow();
    const [legal, plain, late] = await Promise.all(["lawyer", "plain", "late"].map((one) => agent.submit(mail(one))));
    await changePolicy({ rules: holding("legal", "lawyer") });
    expectProblem(await claim(legal), 409, "wrong_status", "does not cover");
    expect((await claim(plain)).body.status).toBe("executing");
    clock.advance(HOUR);
    expectProblem(await claim(late), 409, "wrong_status", "has expired");
    expect(verdictOf(await agent.read(late.id))).toBe("pending_approval default");
  });
});
