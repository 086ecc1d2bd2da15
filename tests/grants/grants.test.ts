import { describe, expect, test } from "vitest";
import { MINUTE } from "@/lib/model/time";
import { operationsFor } from "@/lib/server/operations";
import { expectProblem } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { startNode } from "@/tests/support/gate";
import { usageOf } from "@/tests/usage/support";
import { mail, note, startGrants, verdictOf } from "./support";

const PASSES = "approved grant";
const HELD = "pending_approval default";

describe.each(ENGINES)("grants on %s", (engine) => {
  test("case 32: fifty similar actions pass and cite the grant; another target or minute 61 is held, and a block wins", async () => {
    const { allow, agent, reviewer, verdict, clock, verify, grant: read } = await startGrants(engine);
    const grant = await allow();
    for (let n = 0; n < 50; n++) {
      const cause = { code: "grant", grant: grant.id, message: expect.stringContaining(grant.id) };
      expect(await agent.submit(mail(`Ticket ${n}`))).toMatchObject({ status: "approved", grant: grant.id, cause });
    }
    const { items } = (await reviewer.get("/audit?outcome=approved&limit=100")).body;
    expect(items.filter(({ data }) => data.grant === grant.id)).toHaveLength(50);
    expect(await verdict({ action: "send", payload: { to: "press@example.com", subject: "x" } })).toBe(HELD);
    expect(await verdict(mail("the secret"))).toBe("blocked rule");
    clock.advance(59 * MINUTE);
    expect(await verdict(mail("minute 60"))).toBe(PASSES);
    clock.advance(MINUTE);
    expect(await verdict(mail("minute 61"))).toBe(HELD);
    expect(await read(grant)).toMatchObject({ state: "expired", used: 51, usesLeft: null });
    expect((await reviewer.get("/grants")).body.items).toEqual([]);
    expect((await usageOf(reviewer)).actions).toMatchObject([{ submitted: 55, granted: 51, held: 3, approved: 1 }]);
    expect(await verify()).toMatchObject({ ok: true });
  });

  test("case 3: neither an agent nor an auditor makes or revokes a grant, by the API or from a page", async () => {
    const { gate, agent, reviewer, addUser, ask, allow, verdict, grant: read } = await startGrants(engine);
    const auditor = await addUser("auditor@example.com", "auditor");
    const approved = await reviewer.approve(await agent.submit(note("a")));
    const grant = await allow();
    for (const client of [agent, auditor]) {
      expectProblem(await ask(approved, { free: ["/payload/text"] }, client), 403, "forbidden");
      expectProblem(await client.post(`/grants/${grant.id}/revoke`), 403, "forbidden");
    }
    const pages = operationsFor(gate, (error) => expect.unreachable(error));
    for (const actor of [auditor.actor, { kind: "agent", name: "support" }, { kind: "cli" }]) {
      const answer = await pages.addGrant(actor, { request: approved.id, digest: approved.digest });
      expect(answer.problem.code).toBe("forbidden");
    }
    expect(await verdict(note("b"))).toBe(HELD);
    expect((await read(grant)).state).toBe("active");
  });

  test("every field starts fixed, and the agent, the action, the context and the set of fields always are", async () => {
    const { allow, verdict, addAgent } = await startGrants(engine);
    const context = { cwd: "/shop" };
    await allow(mail("same", { context }), {});
    expect(await verdict(mail("same", { context, action: "SEND" }))).toBe(PASSES);
    expect(await verdict(mail("other", { context }))).toBe(HELD);
    await allow(mail("first", { context }));
    const payload = { to: "boss@example.com", subject: "x" };
    for (const change of [
      { payload: { ...payload, bcc: "press@example.com" } },
      { payload: { to: payload.to } },
      { context: { cwd: "/" } },
      { context: undefined },
      { action: "send2" },
    ])
      expect(await verdict(mail("x", { context, ...change })), JSON.stringify(change)).toBe(HELD);
    expect(verdictOf(await (await addAgent("billing")).submit(mail("x", { context })))).toBe(HELD);
    expect(await verdict(mail("x", { context }))).toBe(PASSES);
  });

  test("a count is exact under 200 parallel requests to two nodes, and dry runs and replays use none of it", async () => {
    const world = await startGrants(engine, { top: "breaker: {repeats: off}" });
    const { agent, allow, grant: read } = world;
    const other = (await startNode(world.env, world.clock)).api(agent.key);
    const grant = await allow(mail("first"), { free: ["/payload/subject"], uses: 38 });
    const dry = await agent.submit(mail("dry", { dryRun: true }));
    expect(dry).toMatchObject({ status: "simulated", wouldBe: "allow", cause: { grant: grant.id } });
    for (const _ of [1, 2]) await agent.post("/requests", mail("once"), { "idempotency-key": "k" });
    expect((await read(grant)).usesLeft).toBe(37);
    const all = await Promise.all(Array.from({ length: 200 }, (_, n) => (n % 2 ? agent : other).submit(mail(`${n}`))));
    expect(all.filter(({ status }) => status === "approved")).toHaveLength(37);
    expect(await read(grant)).toMatchObject({ state: "used_up", used: 38, usesLeft: 0, waiting: 38 });
    expect((await world.claim(all.find(({ grant }) => grant))).body.cause.code).toBe("grant");
  });

  test("a connector's call runs on the grant, until the connector or the call changes", async () => {
    const { allow, agent, changePolicy, verdict, target, grant: read } = await startGrants(engine);
    const grant = await allow(note("first"), { free: ["/payload/text"] });
    expect(await agent.submit(note("second"), 20)).toMatchObject({ status: "completed", cause: { grant: grant.id } });
    expect(target.received.map(({ body }) => body)).toContain('{"text":"second"}');
    await changePolicy({ top: "maxPending: 50" });
    expect((await agent.submit(note("third"), 20)).status).toBe("completed");
    await changePolicy({ call: "POST /public/notes" });
    expect(await verdict(note("fourth"))).toBe(HELD);
    await changePolicy({}, `${target.url}/v2`);
    expect(await verdict(note("fifth"))).toBe(HELD);
    expect((await read(grant)).state).toBe("retargeted");
  });

  test("it is made from what ran, and lets no original of an edit through, even a day later", async () => {
    const { agent, reviewer, ask, verdict, clock } = await startGrants(engine);
    const { id, digest } = await agent.submit({ action: "send", payload: { to: "press@example.com", subject: "a" } });
    const { payload } = mail("a");
    const edited = (await reviewer.post(`/requests/${id}/decision`, { decision: "approve", digest, payload })).body;
    expect((await ask(edited, { free: ["/payload/subject"] })).body.fields[0].value).toBe('"boss@example.com"');
    expect(await verdict(mail("b"))).toBe(PASSES);
    expect(await verdict({ action: "send", payload: { to: "press@example.com", subject: "b" } })).toBe(HELD);
    await ask(edited, { free: ["/payload/to"], for: "7d" });
    const sendTo = (to) => verdict({ action: "send", payload: { to, subject: "a" } });
    await agent.post(`/requests/${id}/cancel`);
    clock.advance(25 * 60 * MINUTE);
    expect(await sendTo("lead@example.com")).toBe(PASSES);
    expect(await sendTo("press@example.com")).toMatch(/^pending_approval/);
  });

  test("it is refused for a request that no person approved, and bad terms are named", async () => {
    const rules = "- {id: reads, action: peek, effect: allow}";
    const { agent, reviewer, ask, allow, changePolicy } = await startGrants(engine, { rules });
    await allow();
    const unapproved = [
      await agent.submit(note("waits")),
      await reviewer.reject(await agent.submit(note("no"))),
      await agent.submit({ action: "peek", payload: {} }),
      await agent.submit(mail("granted")),
    ];
    for (const request of unapproved) expectProblem(await ask(request), 409, "not_grantable", "no person");
    const source = await reviewer.approve(await agent.submit({ action: "x", payload: { a: { b: 1 }, cc: [] } }));
    for (const [terms, naming] of [
      [{ free: ["/payload/c"] }, "/payload/c"],
      [{ free: ["/payload/a"] }, "not an object"],
      [{ free: [""] }, "no value"],
      [{ free: ["/payload/cc"] }, "was []"],
      [{ for: "31d" }, "30d"],
      [{ for: "0" }, "30d"],
      [{ for: "never" }, "duration"],
      [{ uses: 0 }, "uses"],
      [{ uses: 1.5 }, "uses"],
    ])
      expectProblem(await ask(source, terms), 400, "invalid_input", naming);
    expectProblem(await ask({ ...source, digest: "other" }), 409, "stale_digest");
    expect((await ask(source, { uses: 5 })).status).toBe(200);
    expectProblem(await ask(source, { uses: 5 }), 409, "already_exists");
    const sent = await reviewer.approve(await agent.submit(note("sent")));
    await agent.read(sent.id, 20);
    await changePolicy({ call: "POST /elsewhere", rules: "- {id: stop, action: x, effect: block}" });
    expectProblem(await ask(source), 409, "not_grantable", "blocks");
    expectProblem(await ask(sent), 409, "not_grantable", "outbound call");
  });

  test("an agent and action take 20 choices of free fields, and the list pages through them", async () => {
    const { agent, reviewer, ask } = await startGrants(engine);
    const payload = Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`f${n}`, n]));
    const source = await reviewer.approve(await agent.submit({ action: "wide", payload }));
    const ids = [];
    for (let n = 0; n < 20; n++) ids.unshift((await ask(source, { free: [`/payload/f${n}`] })).body.id);
    expectProblem(await ask(source, { free: ["/payload/f20"] }), 409, "not_grantable", "20 other");
    for (const show of ["open", "all"]) {
      const first = (await reviewer.get(`/grants?limit=15&show=${show}`)).body;
      const second = (await reviewer.get(`/grants?show=${show}&cursor=${first.next}`)).body;
      expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
    }
    await reviewer.post(`/grants/${ids[0]}/revoke`);
    expect((await ask(source, { free: ["/payload/f20"] })).status).toBe(200);
  });

  test("the entry that made a grant is exported in both formats, with its fields where it can be verified", async () => {
    const { allow, reviewer } = await startGrants(engine);
    await allow();
    const exported = async (format) => (await reviewer.get(`/audit/export?format=${format}`)).text;
    expect(await exported("csv")).toMatch(/"grant\.created".*May vary: \/payload\/subject/);
    const line = (await exported("jsonl")).split("\n").find((text) => text.includes('"grant.created"'));
    const { contents } = JSON.parse(line);
    expect(JSON.parse(contents.free.text)).toEqual(["/payload/subject"]);
    expect(contents.fields.text).toContain("boss@example.com");
  });
});
