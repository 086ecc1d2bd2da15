import { execFileSync, spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually, reply, slow } from "../execution/world";
import { ENGINES } from "../support/engines";
import { setUpInstallation } from "./installation";

describe.each(ENGINES)("a server's process on %s", (engine) => {
  it("finishes the calls in flight on SIGTERM, starts no other, and answers those who wait", async () => {
    const { start, target } = await setUpInstallation(engine, { crm: { concurrency: 1 } });
    const node = await start();
    const answer = slow();
    target.next(answer);
    const held = await node.agent.submit({ action: "held.pay", payload: {} });
    const forPerson = node.agent.read(held.id, 55);
    const forCall = node.agent.submit({ action: "pay", payload: { n: 1 } }, 55);
    await answer.arrived();
    const queued = await node.agent.submit({ action: "pay", payload: { n: 2 } });
    node.kill("SIGTERM");
    await eventually(() => expect(node.log()).toContain("finishing the calls in flight"));
    answer.finish();
    expect([(await forCall).status, (await forPerson).status]).toEqual(["completed", "pending_approval"]);
    expect(await node.exited).toBe(0);
    expect(target.calls()).toHaveLength(1);
    expect((await (await start()).agent.read(queued.id, 30)).status).toBe("completed");
    expect(target.calls()).toHaveLength(2);
  });

  it("case 20: an approval that a kill -9 overtook runs once, and a broken connector shows its reason", async () => {
    const { start, target } = await setUpInstallation(engine, { crm: { concurrency: 1 } });
    const node = await start();
    // The one place at the connector is taken, so the approvals are stored and not dispatched.
    const answer = slow();
    target.next(answer, reply(200), reply(401));
    await node.agent.submit({ action: "pay", payload: { n: 0 } });
    await answer.arrived();
    const approved = [];
    for (const n of [1, 2])
      approved.push(await node.reviewer.approve(await node.agent.submit({ action: "held.pay", payload: { n } })));
    await node.kill();
    const { reviewer } = await start();
    expect((await reviewer.read(approved[0].id, 30)).status).toBe("completed");
    expect(await reviewer.read(approved[1].id, 30)).toMatchObject({
      status: "failed",
      cause: { detail: expect.stringContaining("401") },
    });
    expect(target.calls().map(({ body }) => JSON.parse(body).n)).toEqual([0, 1, 2]);
  });

  it("case 36: the log holds no payload, result or secret, and the target gets them intact", async () => {
    const { start, target } = await setUpInstallation(engine, {
      env: { HOLDPOINT_LOG_LEVEL: "debug", HOLDPOINT_SECRET_CRM: "private-connector-token" },
      crm: { headers: { Authorization: "Bearer ${secret.CRM}" } },
    });
    const node = await start();
    target.next(reply(401, { echo: "private-connector-token", words: "private-answer" }));
    const payload = { command: "curl -H 'Authorization: Bearer private-dummy-token'" };
    const request = await node.agent.submit({
      action: "held.pay",
      payload,
      reason: "private-reason",
      context: { cwd: "private-folder" },
    });
    await node.reviewer.approve(request, "private-note");
    expect((await node.agent.read(request.id, 30)).result.body.echo).toBe("[redacted]");
    await node.agent.post("/requests", '{"action": "private-broken');
    await node.kill("SIGTERM");

    expect(target.calls()).toMatchObject([
      { body: JSON.stringify(payload), headers: { authorization: "Bearer private-connector-token" } },
    ]);
    for (const text of ["private-", node.agent.secret, node.reviewer.secret]) expect(node.log()).not.toContain(text);
    const lines = node
      .log()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ level }) => level === "warn")).toMatchObject([{ request: request.id, fault: "http_401" }]);
  });
});

// A limit on the size of the process's files fails its writes as a full disk does, and needs no root.
it.runIf(spawnSync("prlimit", ["--version"]).status === 0)(
  "runs nothing on a full disk, says so, and recovers with the outcome that it learnt meanwhile",
  async () => {
    const { start, target, env, cli } = await setUpInstallation("sqlite", { crm: { concurrency: 1 } });
    const node = await start();
    const limit = (bytes) => execFileSync("prlimit", [`--pid=${node.pid}`, `--fsize=${bytes}:`]);
    const health = async () => (await node.agent.get("/health")).status;
    const answer = slow();
    target.next(answer);
    const inFlight = await node.agent.submit({ action: "pay", payload: { n: 1 } });
    await answer.arrived();
    const queued = await node.agent.submit({ action: "pay", payload: { n: 2 } });
    const held = await node.agent.submit({ action: "held.pay", payload: {} });
    expect(await health()).toBe(200);

    // Room for a page or two, but not for a request.
    await eventually(() => expect(statSync(join(env.HOLDPOINT_DATA, "holdpoint.db-wal")).size).toBe(0));
    limit(10_000);
    answer.finish(reply(201));
    const refused = await node.agent.post("/requests", { action: "pay", payload: { secret: "private-words" } });
    expect([refused.status, refused.body.code, refused.headers.get("retry-after")]).toEqual([503, "unavailable", "1"]);
    const decision = { decision: "approve", digest: held.digest };
    expect((await node.reviewer.post(`/requests/${held.id}/decision`, decision)).status).toBe(503);
    // This one commits, with nothing to store.
    expect((await node.agent.post(`/requests/${inFlight.id}/cancel`)).status).toBeGreaterThanOrEqual(409);
    expect(await health()).toBe(503);
    expect((await node.agent.read(queued.id, 1)).status).toBe("approved");
    expect(target.calls()).toHaveLength(1);

    limit("unlimited");
    expect(await node.agent.read(inFlight.id, 30)).toMatchObject({ status: "completed", result: { status: 201 } });
    expect((await node.agent.read(queued.id, 30)).status).toBe("completed");
    expect(await health()).toBe(200);
    expect((await node.agent.get("/requests")).body.items).toHaveLength(3);
    expect(target.calls()).toHaveLength(2);
    expect(node.log()).toContain("the database cannot be used");
    expect(node.log()).not.toContain("private-words");
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  },
);
