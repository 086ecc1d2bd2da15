import { describe, expect, it } from "vitest";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { cancelRequest } from "@/lib/operations/requests/cancel";
import { retryGroup } from "@/lib/operations/requests/retry-group";
import { ENGINES } from "../support/engines";
import { drop, reply, startWorld } from "./world";

const resolving = (world, { id }, body) => world.reviewer.post(`/requests/${id}/resolve`, body);
const STALE = { status: 409, body: { code: "stale_view" } };

/** A call that failed with 401, was retried by a person, and then got `second`. */
async function retriedOnce(world, second, payload = {}) {
  world.target.next(reply(401), second);
  const request = await world.run("pay", payload);
  await world.reviewer.resolve(request, "retry");
  return world.ended(request);
}

describe.each(ENGINES)("answers to an outdated request on %s", (engine) => {
  it("F5: resolve refuses another number of attempts, and of two equal retries one counts", async () => {
    const world = await startWorld(engine);
    const request = await retriedOnce(world, reply(500));
    expect(request).toMatchObject({ status: "outcome_unknown", attempts: 2 });
    for (const resolution of ["retry", "did_not_run", "ran"])
      for (const attempts of [1, 3])
        expect(await resolving(world, request, { resolution, attempts })).toMatchObject(STALE);
    for (const attempts of [-1, 1.5, "2"])
      expect((await resolving(world, request, { resolution: "retry", attempts })).status).toBe(400);

    world.target.next(reply(500));
    const both = await Promise.all([1, 2].map(() => resolving(world, request, { resolution: "retry", attempts: 2 })));
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
    await world.ended(request);
    expect(world.target.calls()).toHaveLength(3);
  });

  it("F5: without attempts, only what could run a retried write twice is refused", async () => {
    const world = await startWorld(engine);
    const unknown = await retriedOnce(world, reply(500), { n: 1 });
    for (const resolution of ["retry", "did_not_run"])
      expect(await resolving(world, unknown, { resolution })).toMatchObject(STALE);
    expect((await world.reviewer.resolve(unknown, "ran")).status).toBe("completed");

    const failed = await retriedOnce(world, reply(401), { n: 2 });
    await world.reviewer.resolve(failed, "retry");
    expect((await world.ended(failed)).status).toBe("completed");
  });

  it("F5: a group is retried only as it was shown", async () => {
    const world = await startWorld(engine);
    world.target.always(reply(401));
    const request = await world.run("pay");
    const retryAll = ({ connector, fault, upTo, count, lastEntry }) =>
      retryGroup(world.gate, world.reviewer.actor, { connector, fault, upTo, shown: { group: { count, lastEntry } } });
    const [shown] = await world.attention();
    expect(await retryAll(shown)).toEqual({ retried: 1, skipped: 0 });
    await world.ended(request);
    await expect(retryAll(shown)).rejects.toMatchObject({ code: "stale_view" });
    expect(world.target.calls()).toHaveLength(2);
  });

  it("F5: a request is not erased from a page that showed an earlier attempt", async () => {
    const world = await startWorld(engine);
    const { actor } = await world.addUser("admin@example.com", "admin");
    const { id } = await retriedOnce(world, reply(200));
    const erasing = (attempts) => eraseRequest(world.gate, actor, { id, confirm: true, shown: { attempts } });
    await expect(erasing(1)).rejects.toMatchObject({ code: "stale_view" });
    expect((await world.read({ id })).payload).toEqual({});
    expect((await erasing(2)).contents).toBeGreaterThan(0);
  });

  it("F7: an outdated Reject or Withdraw is refused only if the call may have run and waits for people again", async () => {
    const world = await startWorld(engine, { rules: [{ id: "two", action: "pay", effect: "hold", approvals: 2 }] });
    const second = await world.addUser("second@example.com", "reviewer");
    const rejecting = ({ id }, attempts) => second.post(`/requests/${id}/decision`, { decision: "reject", attempts });
    const withdrawing = ({ id }, attempts) => cancelRequest(world.gate, second.actor, { id, shown: { attempts } });
    async function retried(n) {
      world.target.next(drop);
      const request = await world.send("pay", { n });
      for (const person of [world.reviewer, second]) await person.approve(request);
      await world.reviewer.resolve(await world.ended(request), "retry");
      return world.until(request, { status: "pending_approval" });
    }
    const [one, two, three] = [await retried(1), await retried(2), await retried(3)];
    expect(await rejecting(one, 0)).toMatchObject(STALE);
    expect((await rejecting(one, 1)).status).toBe(200);
    await expect(withdrawing(two, 0)).rejects.toMatchObject({ code: "stale_view" });
    expect((await withdrawing(two, 1)).status).toBe("outcome_unknown");

    await world.pause();
    await second.approve(three);
    expect((await withdrawing(three, 0)).status).toBe("outcome_unknown");
  });

  it("F7: a retry that waits for approvals is flagged, and takes none that was meant for the first try", async () => {
    const world = await startWorld(engine, { rules: [{ id: "two", action: "pay", effect: "hold", approvals: 2 }] });
    const second = await world.addUser("second@example.com", "reviewer");
    world.target.next(drop);
    const request = await world.send("pay");
    expect(request.flags).toEqual([]);
    for (const person of [world.reviewer, second]) await person.approve(request);
    await world.reviewer.resolve(await world.ended(request), "retry");
    await world.until(request, { status: "pending_approval", flags: ["may_have_run"] });

    const { id, digest } = request;
    const approving = (attempts) => second.post(`/requests/${id}/decision`, { decision: "approve", digest, attempts });
    expect(await approving(0)).toMatchObject(STALE);
    const several = await second.post("/decisions", { decision: "approve", items: [{ id, digest, attempts: 0 }] });
    expect(several.text).toContain("stale_view");
    expect((await approving(1)).status).toBe(200);
    expect(await world.ended(request)).toMatchObject({ status: "completed", flags: [] });
  });
});
