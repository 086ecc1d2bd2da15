import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import { foldTallies } from "@/lib/operations/execution/fold-tallies";
import { reviewRequest } from "@/lib/operations/requests/review";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { expectProblem, times, until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startNode } from "@/tests/support/gate";
import { countOf, driving, inTurn, skipTo, startGuarded, verdictOf } from "./support";

const limit = (settings) => `limits: [{id: quota, ${settings}}]`;
const [ALLOWED, FULL] = ["approved rule", "blocked limit"];

describe.each(ENGINES)("limits on requests on %s", (engine) => {
  test("200 parallel requests to two nodes against a quota of 10 admit exactly 10", async () => {
    const { agent, env, clock, target, verify } = await startGuarded(engine, limit("max: 10, per: 1h"));
    const agents = [agent, driving((await startNode(env, clock)).api(agent.key))];
    const requests = await times(200, (n) => agents[n % 2].ask("crm.add", { wait: 50 }));
    expect(countOf(requests)).toEqual({ "completed rule": 10, [FULL]: 190 });
    expect(target.received).toHaveLength(10);
    expect(requests.find(({ status }) => status === "blocked").cause).toMatchObject({
      rule: "quota",
      message: expect.stringMatching(/^Not run.*10 requests per 1h; 10 used.*room again/),
    });
    expect(await verify()).toMatchObject({ ok: true });
  });

  test("case 27: twenty parallel payments of 10 against 100 admit ten, and a rejection frees its share once", async () => {
    const { agent, reviewer } = await startGuarded(engine, limit("count: cost, max: 100, per: 24h"));
    const requests = await times(20, () => agent.pay(10, "held.pay"));
    expect(countOf(requests)).toEqual({ "pending_approval rule": 10, [FULL]: 10 });
    const { id } = requests.find(({ status }) => status === "pending_approval");
    await times(5, () => reviewer.post(`/requests/${id}/decision`, { decision: "reject" }));
    await agent.post(`/requests/${id}/cancel`);
    expect(countOf(await times(3, () => agent.pay(10)))).toEqual({ [ALLOWED]: 1, [FULL]: 2 });
  });

  test("case 28: a Tokyo day's budget refuses until 15:00 UTC and admits then, though the server was down", async () => {
    const policy = `timezone: Asia/Tokyo\n${limit("count: cost, max: 5, per: day")}`;
    const { agent, env, clock, stop } = await startGuarded(engine, policy);
    skipTo(clock, DAY, 14 * HOUR);
    await agent.pay(5);
    await stop();
    const midnight = Math.floor(clock.now() / DAY) * DAY + 15 * HOUR;
    for (const [now, verdict] of [
      [midnight - SECOND, FULL],
      [midnight, ALLOWED],
    ]) {
      const node = await startNode(env, { now: () => now });
      expect(verdictOf(await driving(node.api(agent.key)).pay(5))).toBe(verdict);
      await node.stop();
    }
  });

  test("a month's count lasts through its days, and ends with it", async () => {
    const { agent, clock } = await startGuarded(engine, limit("max: 1, per: month"));
    const year = new Date(clock.now()).getUTCFullYear() + 1;
    const verdictOn = async (day) => {
      clock.advance(Date.parse(`${year}-${day}Z`) - clock.now());
      return (await agent.perform("a")).status;
    };
    expect(await verdictOn("01-01T00:01")).toBe("completed");
    expect(await verdictOn("01-31T23:59")).toBe("blocked");
    expect(await verdictOn("02-01T00:01")).toBe("completed");
  });

  test("a window slides: each use leaves at its own time, also once it has been folded away", async () => {
    const { agent, clock, gate, sql } = await startGuarded(engine, limit("max: 2, per: 1h"));
    const tryTwo = async () => (await inTurn(2, () => agent.perform("a"))).map(({ status }) => status);
    await agent.perform("a");
    clock.advance(30 * MINUTE);
    expect(await tryTwo()).toEqual(["completed", "blocked"]);
    clock.advance(31 * MINUTE);
    expect(await tryTwo()).toEqual(["completed", "blocked"]);
    clock.advance(2 * HOUR);
    await foldTallies(gate);
    const left = await sql("select leaves_at, taken, ran from tallies");
    expect(left.map((row) => Object.values(row).map(Number))).toEqual([[0, 0, 0]]);
    expect(await tryTwo()).toEqual(["completed", "completed"]);
  });

  test("a limit counts only its actions and agents, each agent apart, with an agent's own max", async () => {
    const policy = `${limit('action: "mail.*", agent: [support, "bill*"], max: 2, per: 1h')}
agents: {billing: {limits: {quota: 1}}}`;
    const { agent, addAgent } = await startGuarded(engine, policy);
    const admitted = async (client, action) => countOf(await times(3, () => client.ask(action)))[ALLOWED];
    expect(await admitted(agent, "Mail.send")).toBe(2);
    expect(await admitted(agent, "other")).toBe(3);
    expect(await admitted(await addAgent("billing"), "mail.send")).toBe(1);
    expect(await admitted(await addAgent("ops"), "mail.send")).toBe(3);
  });

  test("a shared limit on paid requests counts all agents together, and no free action", async () => {
    const { agent, addAgent } = await startGuarded(engine, limit("count: paidRequests, max: 2, per: 1h, shared: true"));
    const other = await addAgent("billing");
    const requests = [await agent.pay(0), await other.pay(1), await other.pay(1), await agent.ask("free")];
    expect(requests.map(verdictOf)).toEqual([ALLOWED, ALLOWED, FULL, ALLOWED]);
  });

  test("a limit for each run starts anew with the next run", async () => {
    const { agent } = await startGuarded(engine, limit("max: 1, per: run"));
    const requests = await inTurn(3, (n) => agent.ask("a", { run: n < 2 ? "one" : "two" }));
    expect(requests.map(verdictOf)).toEqual([ALLOWED, FULL, ALLOWED]);
    expect(requests[1].cause.message).toContain("raising the limit");
  });

  test("money is exact, and a cost that is negative or unknown blocks", async () => {
    const { agent } = await startGuarded(engine, limit("count: cost, max: 0.3, per: 1h"));
    for (const amount of [-1, "0.1", null, 1e300]) {
      const cause = { code: "limit", message: expect.stringContaining("The cost (payload.amount)") };
      expect(await agent.pay(amount)).toMatchObject({ status: "blocked", cause });
    }
    expect([await agent.pay(0.1), await agent.pay(0.2)].map(verdictOf)).toEqual([ALLOWED, ALLOWED]);
    expect((await agent.pay(0.0000001)).cause.message).toContain("0.3 used, and this needs 0.000001");
  });

  test("what ends without running gives its share back; what ran, may have run or reported an error keeps it", async () => {
    const handler = (_, response, { body }) =>
      body.includes("drop") ? response.destroy() : response.writeHead(403).end();
    const world = await startGuarded(engine, `expireAfter: 1m\n${limit("max: 9, per: 1h")}`, { handler });
    const { agent, reviewer, clock, calibration } = world;
    const used = async () => (await calibration()).limits[0].used;
    await agent.post(`/requests/${(await agent.ask("a")).id}/cancel`);
    await agent.ask("drop");
    expect((await agent.ask("crm.add", { wait: 30 })).status).toBe("failed");
    const held = await agent.ask("held.a");
    expect(await used()).toBe("1");
    clock.advance(MINUTE);
    expect((await agent.read(held.id, 30)).status).toBe("expired");
    expect(await used()).toBe("0");

    await agent.report(await agent.ask("a", { claim: "c" }), { ok: false, error: "No such file" });
    const unknown = await agent.ask("crm.add", { payload: { drop: true }, wait: 30 });
    expect([unknown.status, await used()]).toEqual(["outcome_unknown", "2"]);
    await reviewer.resolve(unknown, "did_not_run");
    expect(await used()).toBe("1");
  });

  test("replays and joins count toward no limit and no breaker, and a join keeps its key", async () => {
    const { agent, calibration } = await startGuarded(engine, limit("max: 1, per: 1h"));
    const body = { action: "held.a", payload: {}, run: "r", join: true };
    const send = (key) => agent.post("/requests", body, { "idempotency-key": key });
    const replies = await inTurn(12, (n) => send(`key-${n % 6}`));
    expect(new Set(replies.map((reply) => reply.body.id)).size).toBe(1);
    expect((await calibration()).limits[0].used).toBe("1");
    await agent.post(`/requests/${replies[0].body.id}/cancel`);
    expect((await send("key-5")).body).toMatchObject({ id: replies[0].body.id, status: "cancelled" });
  });

  test("a new limit counts what has happened in its window, and a new id or max keeps the count", async () => {
    const { agent, clock, change } = await startGuarded(engine);
    const early = await agent.ask("a");
    await agent.perform("a");
    clock.advance(2 * HOUR);
    await agent.claim(early);
    await agent.ask("held.a");
    await agent.ask("drop");
    await change(limit("max: 3, per: 1h"));
    expect(countOf(await times(2, () => agent.ask("a")))).toEqual({ [ALLOWED]: 1, [FULL]: 1 });
    await change("limits: [{id: renamed, max: 4, per: 1h}]");
    expect(countOf(await times(2, () => agent.ask("a")))).toEqual({ [ALLOWED]: 1, [FULL]: 1 });
    await change("");
    expect(verdictOf(await agent.ask("a"))).toBe(ALLOWED);
  });

  test("a new limit counts a request once, however far apart its entries are in the log", async () => {
    const { agent, gate, change, calibration } = await startGuarded(engine);
    const request = await agent.ask("a");
    await gate.store.write(async (tx) => {
      for (let n = 0; n < 2500; n++) appendAudit(tx, { type: "gate.resumed", actor: CLI, at: gate.now(), data: {} });
    });
    await agent.claim(request);
    await agent.ask("a");
    await change(limit("max: 9, per: 1h"));
    expect((await calibration()).limits).toMatchObject([{ used: "2", ran: "1" }]);
  });

  describe("a night's queue that is approved at once", () => {
    async function approveNight(action) {
      const world = await startGuarded(engine, limit("max: 2, per: 1h"));
      const night = await inTurn(6, (n) => {
        if (n % 2 === 0) world.clock.advance(HOUR + MINUTE);
        return world.agent.ask(action);
      });
      expect(countOf(night)).toEqual({ "pending_approval rule": 6 });
      await Promise.all(night.map((request) => world.reviewer.approve(request)));
      return { ...world, night };
    }

    test("runs through a connector at the limit's pace", async () => {
      const { agent, clock, target, night, history } = await approveNight("held.crm");
      const counts = async () => countOf((await agent.get("/requests")).body.items);
      await until(async () => expect(await counts()).toEqual({ "completed decision": 2, "approved limit": 4 }));
      expect(target.received).toHaveLength(2);
      clock.advance(HOUR);
      await until(async () => expect(await counts()).toEqual({ "completed decision": 4, "approved limit": 2 }));
      clock.advance(HOUR);
      await until(async () => expect(await counts()).toEqual({ "completed decision": 6 }));
      expect(target.received).toHaveLength(6);
      const entries = (await Promise.all(night.map(({ id }) => history(id)))).flat();
      expect(entries.filter((type) => type === "request.waiting")).toHaveLength(4);
    });

    test("can be claimed at the limit's pace, and a reviewer sees what waits", async () => {
      const { agent, reviewer, gate, clock, night } = await approveNight("held.own");
      const claims = await Promise.all(night.map(agent.claim));
      const waiting = night.filter((_, n) => claims[n].status !== 200);
      expect(waiting).toHaveLength(4);
      const refused = claims.find(({ status }) => status !== 200);
      expectProblem(refused, 409, "not_yet", "2 requests per 1h");
      expect(refused.headers.get("retry-after")).toBe("1");
      expect(verdictOf(await agent.read(waiting[0].id, 30))).toBe("approved limit");
      expect((await reviewRequest(gate, reviewer.actor, waiting[0])).limits).toMatchObject([
        { id: "quota", max: "2", ran: "2", amount: "1", wouldWait: true },
      ]);
      clock.advance(HOUR);
      const later = await Promise.all(waiting.map(agent.claim));
      expect(later.filter(({ status }) => status === 200)).toHaveLength(2);
    });
  });
});
