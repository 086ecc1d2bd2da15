import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { changeRole } from "@/lib/operations/identity/change-role";
import { revokeAgent } from "@/lib/operations/identity/revoke-agent";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { install } from "@/tests/cli/support";
import { settle, startChannels } from "@/tests/notify/support";
import { apiClient } from "@/tests/support/client";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startNode } from "@/tests/support/gate";
import { mail, note, startGrants, verdictOf } from "./support";

const HELD = "pending_approval default";

describe.each(ENGINES)("the end of a grant on %s", (engine) => {
  test("a revocation counts at once on every node, and all that has not started goes back to a person", async () => {
    const world = await startGrants(engine, { top: "breaker: {repeats: off}" });
    const { agent, reviewer, history } = world;
    const other = (await startNode(world.env, world.clock)).api(agent.key);
    const grant = await world.allow();
    const started = await other.submit(mail("started", { claim: "c" }));
    const waiting = await Promise.all(Array.from({ length: 450 }, (_, n) => agent.submit(mail(`${n}`))));
    const second = await world.addUser("second@example.com", "reviewer");
    for (const _ of [1, 2]) {
      const revoked = (await second.post(`/grants/${grant.id}/revoke`)).body;
      expect(revoked).toMatchObject({ state: "revoked", waiting: 0, endedBy: "user:second@example.com" });
    }
    expect(verdictOf(await other.submit(mail("after")))).toBe(HELD);
    expect(verdictOf(await agent.read(started.id))).toBe("executing grant");
    const back = await agent.read(waiting[449].id);
    expect(back).toMatchObject({
      status: "pending_approval",
      grant: null,
      cause: { detail: expect.stringMatching(/ended/) },
    });
    expect((await world.claim(await reviewer.approve(back))).body.cause.code).toBe("decision");
    expect(await history(back.id)).toEqual(
      ["submitted", "held", "approved", "executing"].map((type) => `request.${type}`),
    );
    expect(await world.sql("select type from audit where type like 'grant.%' order by seq")).toEqual([
      { type: "grant.created" },
      { type: "grant.revoked" },
    ]);
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  test("it ends for good when its maker is no longer a reviewer, and with its agent", async () => {
    const { gate, allow, agent, verdict, addUser, grant: read } = await startGrants(engine);
    for (const [email, remove] of [
      ["one@example.com", (email) => changeRole(gate, CLI, { email, role: "auditor" })],
      ["two@example.com", (email) => revokeUser(gate, CLI, { email })],
    ]) {
      const grant = await allow(mail(email), undefined, await addUser(email, "reviewer"));
      await changeRole(gate, CLI, { email, role: "admin" });
      const waiting = await agent.submit(mail(`to ${email}`));
      expect(waiting.grant).toBe(grant.id);
      await addUser(`other-${email}`, "admin");
      await remove(email);
      expect(verdictOf(await agent.read(waiting.id))).toBe(HELD);
      expect((await read(grant)).state).toBe("maker_left");
    }
    await changeRole(gate, CLI, { email: "one@example.com", role: "reviewer" });
    expect(await verdict(mail("again"))).toBe(HELD);
    const grant = await allow();
    const { id } = await agent.submit(mail("waits"));
    await revokeAgent(gate, CLI, { name: "support" });
    expect((await read(grant)).state).toBe("agent_revoked");
    expect((await gate.store.read.request(id)).status).toBe("cancelled");
  });

  test("its values are in no audit data, and erasing the approved request removes them and ends it", async () => {
    const { gate, allow, agent, verdict, sql, verify, grant: read } = await startGrants(engine);
    const body = (text) => ({ action: "note.add", payload: { patient: "Quixote", diagnosis: text } });
    const grant = await allow(body("a"), { free: ["/payload/diagnosis"] });
    await agent.read(grant.request, 20);
    const stored = async (table) => JSON.stringify(await sql(`select * from ${table}`));
    expect(await stored("audit")).not.toMatch(/Quixote|diagnosis/);
    expect(await stored("grants")).not.toMatch(/Quixote|diagnosis/);
    expect(JSON.stringify(await read(grant))).toMatch(/Quixote/);
    await eraseRequest(gate, CLI, { id: grant.request, confirm: true });
    expect((await stored("grants")) + (await stored("contents"))).not.toMatch(/Quixote|diagnosis/);
    expect(await read(grant)).toMatchObject({ state: "erased", fields: [] });
    expect(await verdict(body("b"))).toBe(HELD);
    expect(await verify()).toMatchObject({ ok: true });
  });

  test("nobody is notified of a request that a grant lets through, until it goes back to a person", async () => {
    const { gate, agent, reviewer, webhook, clock } = await startChannels(engine);
    const { id, digest } = await reviewer.approve(await agent.submit(mail("first")));
    const grant = (await reviewer.post("/grants", { request: id, digest, free: ["/payload/subject"], for: "1d" })).body;
    const heardOf = async (request) => {
      for (const _ of [1, 2]) {
        await settle(gate);
        clock.advance(20 * 60_000);
      }
      return webhook.taken.some(({ body }) => body.includes(request.id));
    };
    const granted = await agent.submit(mail("second"));
    expect(await heardOf(granted)).toBe(false);
    await reviewer.post(`/grants/${grant.id}/revoke`);
    expect(await heardOf(granted)).toBe(true);
  });

  test("the command lists and revokes, a large payload matches, and a restored backup has no open grant", async () => {
    const { cli, serve, folder } = await install(engine);
    const { key } = await cli("agent", "add", "support");
    await cli("user", "add", "reviewer@example.com", "--role", "reviewer");
    const { token } = await cli("token", "add", "reviewer@example.com");
    const { url } = await serve();
    const [agent, reviewer] = [apiClient(url, key), apiClient(url, token)];
    const large = (word) => note(`${word} `.repeat(50_000));
    const { id, digest } = await reviewer.approve(await agent.submit(large("one")));
    await reviewer.post("/grants", { request: id, digest, free: ["/payload/text"], uses: 3 });
    expect(verdictOf(await agent.submit(large("two")))).toBe("approved grant");
    const { items } = await cli("grant", "list");
    expect(items).toMatchObject([{ state: "active", usesLeft: 2 }]);
    await cli("backup", join(folder, "backup.db"));
    expect(await cli("grant", "revoke", items[0].id)).toMatchObject({ state: "revoked", endedBy: "cli" });
    expect(verdictOf(await agent.submit(large("three")))).toBe(HELD);
    expect((await cli("grant", "list")).items).toEqual([]);

    const restored = await install(engine);
    await restored.cli("restore", join(folder, "backup.db"));
    expect((await restored.cli("grant", "list", "--all")).items).toMatchObject([{ state: "restored", used: 1 }]);
  });
});
