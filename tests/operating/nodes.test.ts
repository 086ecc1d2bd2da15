import { describe, expect, it, onTestFinished } from "vitest";
import { LEASE_MS } from "@/lib/records/requests/attempts";
import { eventually, policyFor, reply, slow, startTarget, startWorld } from "../execution/world";
import { apiClient } from "../support/client";
import { ENGINES, hasPostgres } from "../support/engines";
import { startNode } from "../support/gate";
import { startPostgres } from "../support/postgres.mjs";
import { emptyInstallation } from "./installation";

describe.each(ENGINES)("several nodes on %s", (engine) => {
  it("case 39: processes that start together on an empty database run 50 actions once each, in one chain", async () => {
    const { serve, cli, applyPolicy } = await emptyInstallation(engine);
    const nodes = await Promise.all([serve(), serve(), serve()]);
    const target = await startTarget();
    await applyPolicy(policyFor(target.url, { crm: { concurrency: 2 } }));
    await cli("user", "add", "reviewer@example.com", "--role", "reviewer");
    const [{ key }, { token }] = await Promise.all([
      cli("agent", "add", "support"),
      cli("token", "add", "reviewer@example.com"),
    ]);
    const numbers = Array.from({ length: 50 }, (_, n) => n);
    const endings = await Promise.all(
      numbers.map(async (n) => {
        const agent = apiClient(nodes[n % 3].url, key);
        const request = await agent.submit({ action: "held.pay", payload: { n } });
        const waiting = agent.read(request.id, 55);
        await apiClient(nodes[(n + 1) % 3].url, token).approve(request);
        return (await waiting).status;
      }),
    );
    expect(endings).toEqual(numbers.map(() => "completed"));
    expect(
      target
        .calls()
        .map(({ body }) => JSON.parse(body).n)
        .sort((a, b) => a - b),
    ).toEqual(numbers);
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  });

  it("wakes an agent that waits on one node with a decision on another", async () => {
    const world = await startWorld(engine);
    const other = await startNode(world.env, world.clock);
    const request = await world.send("held.own");
    const waiting = world.agent.read(request.id, 55);
    await world.drain();
    await other.api(world.reviewer.token).approve(request);
    expect((await waiting).status).toBe("approved");
  });
});

it.runIf(hasPostgres)("runs nothing while PostgreSQL is lost, says so, and recovers by itself", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const world = await startWorld("postgres", {
    env: { HOLDPOINT_DATABASE_URL: postgres.url },
    crm: { concurrency: 1 },
  });
  const health = async () => (await world.agent.get("/health")).status;
  const answer = slow();
  world.target.next(answer);
  const inFlight = await world.send("pay", { n: 1 });
  await answer.arrived();
  const queued = await world.send("pay", { n: 2 });

  postgres.halt();
  answer.finish(reply(201));
  const refused = await world.agent.post("/requests", { action: "pay", payload: { n: 3 } });
  expect([refused.status, refused.body.code, await health()]).toEqual([503, "unavailable", 503]);
  expect((await world.agent.get(`/requests/${queued.id}`)).status).toBe(503);
  world.clock.advance(6 * LEASE_MS);
  expect(world.target.calls()).toHaveLength(1);

  postgres.start();
  await eventually(async () => expect(await health()).toBe(200));
  expect(await world.ended(inFlight)).toMatchObject({ status: "completed", result: { status: 201 } });
  expect((await world.ended(queued)).status).toBe("completed");
  expect(world.target.calls()).toHaveLength(2);
  expect(await world.verify()).toMatchObject({ ok: true });
  const listeners = "select 1 from pg_stat_activity where query = 'listen holdpoint'";
  await eventually(async () => expect(await world.sql(listeners)).toHaveLength(1));
});
