import { describe, expect, it } from "vitest";
import { sendCall } from "@/lib/operations/execution/send";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { takeDue } from "@/lib/operations/execution/take";
import { LEASE_MS } from "@/lib/records/requests/attempts";
import { ENGINES } from "../support/engines";
import { eventually, openBareGate, reply, slow, startWorld } from "./world";

const HELD_PUT = {
  actions: { "held.put": { connector: "crm", call: "PUT /records", idempotent: true, retry: { firstDelay: "10m" } } },
};

/** The call leaves and is answered, but the node cannot record that until its lease has lapsed. */
async function answeredLate(world, action, answer) {
  const request = await world.send(action);
  const { gate, work } = await world.abandon(request);
  world.target.next(answer);
  const record = await sendCall(gate, work);
  world.clock.advance(LEASE_MS);
  await sweepDeadlines(world.gate);
  return { request, record };
}

describe.each(ENGINES)("leases on %s", (engine) => {
  it("takes a call from a silent node once its lease has lapsed, and not a moment before", async () => {
    const world = await startWorld(engine);
    const request = await world.send("held.pay");
    const { gate, work } = await world.abandon(request);
    await world.stop();
    const statusAt = async (time) => {
      await sweepDeadlines({ ...gate, now: () => time });
      return (await gate.store.read.request(request.id)).status;
    };
    expect(await statusAt(work.request.row.deadlineAt - 1)).toBe("executing");
    expect(await statusAt(work.request.row.deadlineAt)).toBe("outcome_unknown");
    await world.restart();
    await world.drain();
    expect(world.target.calls()).toEqual([]);
    expect(await world.listed()).toEqual([["crm", "outcome_unknown", "interrupted", 1]]);
  });

  it("repeats an idempotent call whose lease has lapsed", async () => {
    const world = await startWorld(engine, HELD_PUT);
    const request = await world.send("held.put");
    await world.abandon(request);
    world.clock.advance(LEASE_MS);
    await world.waitsForRetry(request);
    world.clock.advance(3_600_000);
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 2 });
  });

  it("renews the lease during a slow call, so that no other node takes it", async () => {
    const world = await startWorld(engine);
    const answer = slow();
    world.target.next(answer);
    const request = await world.send("pay");
    await answer.arrived();
    world.clock.advance(3 * LEASE_MS);
    const other = await openBareGate(world.env, world.clock);
    await eventually(async () =>
      expect((await other.store.read.request(request.id)).deadlineAt).toBeGreaterThan(world.clock.now()),
    );
    await sweepDeadlines(other);
    answer.finish();
    await world.ended(request);
    expect(await world.history(request)).toEqual(["request.submitted", "request.executing", "request.completed"]);
  });

  it("sends nothing from a node that stood still past its lease", async () => {
    const world = await startWorld(engine);
    const request = await world.send("held.pay");
    const { gate, work } = await world.abandon(request);
    world.clock.advance(LEASE_MS);
    await world.ended(request);
    await world.ended(await world.reviewer.resolve(request, "retry"));
    await (await sendCall(gate, work))();
    expect(world.target.calls()).toHaveLength(1);
    expect((await world.read(request)).status).toBe("completed");
  });

  it.each([
    [200, "completed", []],
    [401, "failed", [["crm", "failed", "http_401", 1]]],
    [429, "failed", [["crm", "failed", "http_429", 1]]],
  ])("lets a late %i turn unknown into %s, and never into another attempt", async (code, status, listed) => {
    const world = await startWorld(engine);
    const { request, record } = await answeredLate(world, "held.pay", reply(code));
    expect((await world.read(request)).status).toBe("outcome_unknown");
    await record();
    expect(await world.read(request)).toMatchObject({ status, result: { status: code } });
    expect(await world.listed()).toEqual(listed);
  });

  it("does not let a late answer revive a request that was cancelled", async () => {
    const world = await startWorld(engine, HELD_PUT);
    const { request, record } = await answeredLate(world, "held.put", reply(500));
    await world.agent.post(`/requests/${request.id}/cancel`);
    await record();
    expect((await world.read(request)).status).toBe("outcome_unknown");
  });

  it("calls off a retry that has not started when a late success arrives", async () => {
    const world = await startWorld(engine);
    const { request, record } = await answeredLate(world, "held.pay", reply(200));
    await world.pause();
    await world.reviewer.resolve(request, "retry");
    await record();
    await world.pause(false);
    expect(await world.ended(request)).toMatchObject({ status: "completed", attempts: 1 });
    expect(world.target.calls()).toHaveLength(1);
  });

  it("keeps a late answer as evidence once a person has settled the request", async () => {
    const world = await startWorld(engine);
    const { request, record } = await answeredLate(world, "held.pay", reply(200));
    await world.reviewer.resolve(request, "did_not_run");
    await record();
    expect((await world.history(request)).at(-1)).toBe("request.late_answer");
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  it("goes on reading back what a silent node was verifying", async () => {
    const verify = { call: "GET /payments" };
    const world = await startWorld(engine, {
      actions: { "held.pay": { connector: "crm", call: "POST /payments", verify } },
    });
    const request = await world.send("held.pay");
    const { gate, work } = await world.abandon(request);
    await world.stop();
    await (await sendCall(gate, work))();
    expect(await takeDue(gate, "crm", 0)).toHaveLength(1);
    world.clock.advance(LEASE_MS);
    await world.restart();
    expect((await world.ended(request)).status).toBe("completed");
    expect(world.target.calls().map(({ method }) => method)).toEqual(["POST", "GET"]);
  });
});
