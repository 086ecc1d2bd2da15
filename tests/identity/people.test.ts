import { getTableName } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { tables } from "@/db/sqlite/schema";
import { operationsFor } from "@/lib/server/operations";
import { DEPLOY, times } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate, startNode } from "@/tests/support/gate";

const email = "boss@example.com";
const password = "correct horse battery";
const DAY = 86_400_000;

const tokenOf = (link) => new URL(link).searchParams.get("token");
const refusal = (code) => ({ ok: false, problem: expect.objectContaining({ code }) });

/** A gate with the operations as the pages get them. */
async function startDesk(engine) {
  const gate = await startGate(engine);
  const desk = operationsFor(gate.gate, (error) => gate.faults.push(error));
  const signIn = async () => (await desk.signIn({ email, password })).value.session;
  const roleOf = async (session) => (await desk.identifySession({ session })).value?.role;
  return { ...gate, desk, signIn, roleOf };
}

describe.each(ENGINES)("people on %s", (engine) => {
  test("the first-run link creates one admin, however many use it at once", async () => {
    const { desk, setupLink, env, clock } = await startDesk(engine);
    const token = tokenOf(setupLink);
    expect((await desk.inspectLink({ token })).value).toEqual({ purpose: "setup" });
    expect(await desk.redeemLink({ token, email, password: "too short" })).toEqual(refusal("invalid_input"));
    const answers = await times(2, (n) => desk.redeemLink({ token, email: `admin${n}@example.com`, password }));
    // Either may reach the database first.
    const winner = answers.findIndex((answer) => answer.ok);
    expect(answers[winner]).toEqual({ ok: true, value: { email: `admin${winner}@example.com` } });
    expect(answers[1 - winner]).toEqual(refusal("invalid_link"));
    expect((await desk.listUsers(CLI)).value.filter((user) => user.role === "admin")).toHaveLength(1);
    expect((await startNode(env, clock)).setupLink).toBeNull();
  });

  test("an invitation sets its own person's password, once, within seven days", async () => {
    const { desk, clock, signIn, roleOf } = await startDesk(engine);
    const invite = async (address) =>
      tokenOf((await desk.addUser(CLI, { email: address, role: "auditor" })).value.link);
    const [token, late] = [await invite("Boss@Example.com"), await invite("late@example.com")];
    expect(await desk.addUser(CLI, { email, role: "admin" })).toEqual(refusal("already_exists"));
    expect(await desk.signIn({ email, password: "" })).toEqual(refusal("unauthenticated"));
    clock.advance(7 * DAY - 60_000);
    expect((await desk.redeemLink({ token, email: "other@example.com", password })).value).toEqual({ email });
    expect(await desk.redeemLink({ token, password })).toEqual(refusal("invalid_link"));
    expect(await roleOf(await signIn())).toBe("auditor");
    clock.advance(60_000);
    expect(await desk.redeemLink({ token: late, password })).toEqual(refusal("invalid_link"));
  });

  test("after five wrong passwords, even in parallel, an address must wait, with or without an account", async () => {
    const { desk, clock } = await startDesk(engine);
    await desk.addUser(CLI, { email, role: "reviewer", password });
    const guess = (address) => times(7, async () => (await desk.signIn({ email: address, password: "wrong" })).problem);
    const [known, unknown] = [await guess(email), await guess("nobody@example.com")];
    expect(known.map(({ code }) => code)).toEqual([...Array(5).fill("unauthenticated"), "throttled", "throttled"]);
    expect([unknown[0], unknown[6].code]).toEqual([known[0], "throttled"]);
    expect(await desk.signIn({ email: email.toUpperCase(), password })).toEqual(refusal("throttled"));
    clock.advance(30_000);
    expect((await desk.signIn({ email, password })).ok).toBe(true);
    expect(await desk.signIn({ email, password: "wrong" })).toEqual(refusal("unauthenticated"));
  });

  test("a session ends at sign-out or after fourteen days, and no secret serves as another kind", async () => {
    const { desk, clock, api, reviewer, signIn, roleOf } = await startDesk(engine);
    await desk.addUser(CLI, { email, role: "reviewer", password });
    const [left, kept] = [await signIn(), await signIn()];
    expect((await api(kept).get("/requests")).status).toBe(401);
    expect(await roleOf(reviewer.token)).toBeUndefined();
    expect(await desk.inspectLink({ token: reviewer.token })).toEqual(refusal("invalid_link"));
    await desk.signOut({ session: left });
    clock.advance(14 * DAY - 60_000);
    expect([await roleOf(left), await roleOf(kept)]).toEqual([undefined, "reviewer"]);
    clock.advance(60_000);
    expect(await roleOf(kept)).toBeUndefined();
  });

  test.each(["resetPassword", "revokeUser"])("%s ends the password, the sessions and the tokens", async (name) => {
    const { desk, api, reviewer, signIn, roleOf } = await startDesk(engine);
    await desk.addUser(CLI, { email, role: "reviewer", password });
    const session = await signIn();
    const client = api((await desk.addToken(CLI, { email })).value.token);
    expect((await client.get("/audit")).status).toBe(200);
    const { value } = await desk[name](CLI, { email });
    expect(await desk.signIn({ email, password })).toEqual(refusal("unauthenticated"));

    const link = value.link ?? (await desk.addUser(CLI, { email, role: "reviewer" })).value.link;
    await desk.redeemLink({ token: tokenOf(link), password });
    expect([await roleOf(session), await roleOf(await signIn())]).toEqual([undefined, "reviewer"]);
    expect([(await client.get("/audit")).status, (await reviewer.get("/audit")).status]).toEqual([401, 200]);
  });

  test("a new role and a revoked token count from the next request on", async () => {
    const { desk, agent, reviewer } = await startDesk(engine);
    const reject = async () =>
      (await reviewer.post(`/requests/${(await agent.submit(DEPLOY)).id}/decision`, { decision: "reject" })).status;
    expect(await reject()).toBe(200);
    await desk.changeRole(CLI, { email: reviewer.email, role: "auditor" });
    expect(await reject()).toBe(403);
    await desk.revokeToken(CLI, { id: (await desk.listTokens(CLI)).value[0].id });
    expect(await reject()).toBe(401);
  });

  test("the last admin who can sign in stays", async () => {
    const { desk } = await startDesk(engine);
    const admin = { kind: "user", email, role: "admin" };
    await desk.addUser(CLI, { email, role: "admin", password });
    const { link } = (await desk.addUser(admin, { email: "next@example.com", role: "admin" })).value;
    expect(await desk.changeRole(admin, { email, role: "auditor" })).toEqual(refusal("last_admin"));
    expect(await desk.revokeUser(admin, { email })).toEqual(refusal("last_admin"));
    await desk.redeemLink({ token: tokenOf(link), password });
    expect((await desk.revokeUser(admin, { email })).ok).toBe(true);
  });

  test("no table holds a key, a token, a link, a session, a claim or a password", async () => {
    const { desk, agent, reviewer, setupLink, sql, signIn } = await startDesk(engine);
    await desk.addUser(CLI, { email, role: "reviewer", password });
    const { link } = (await desk.addUser(CLI, { email: "new@example.com", role: "reviewer" })).value;
    const claim = crypto.randomUUID();
    const { id, digest } = await reviewer.approve(await agent.submit({ ...DEPLOY, claim }));
    await agent.post(`/requests/${id}/claim`, { claim, digest });
    const secrets = [agent.key, reviewer.token, tokenOf(link), tokenOf(setupLink), await signIn(), claim, password];
    const stored = JSON.stringify(
      await Promise.all(Object.values(tables).map((table) => sql(`select * from ${getTableName(table)}`))),
    );
    expect(stored).toContain("scrypt:");
    for (const secret of secrets) expect(stored).not.toContain(secret.slice(-16));
  });

  test("every change to people, keys, policy and switches has its entry, and a refused one has none", async () => {
    const { desk, applyPolicy, signIn, reviewer, verify } = await startDesk(engine);
    const admin = { kind: "user", email: "admin@example.com", role: "admin" };
    const { link } = (await desk.addUser(admin, { email, role: "auditor" })).value;
    await desk.redeemLink({ token: tokenOf(link), password });
    await desk.signIn({ email, password: "wrong" });
    await desk.signOut({ session: await signIn() });
    await desk.changeRole(admin, { email, role: "reviewer" });
    await desk.revokeToken(admin, { id: (await desk.addToken(admin, { email })).value.id });
    await desk.resetPassword(admin, { email });
    for (const name of ["billing", "BILLING"]) await desk.addAgent(admin, { name });
    for (const _ of [1, 2]) {
      await desk.revokeUser(admin, { email });
      await desk.revokeAgent(admin, { name: "billing" });
      await applyPolicy("default: block");
      await desk.setPaused(admin, { paused: true });
    }
    const entries = (await reviewer.get("/audit")).body.items.reverse().slice(3);
    expect(entries.map(({ type, actor }) => `${type} ${actor.replace("@example.com", "")}`)).toEqual([
      "user.added user:admin",
      "user.password_set user:boss",
      "user.sign_in_failed system",
      "user.signed_in user:boss",
      "user.signed_out user:boss",
      "user.role_changed user:admin",
      "token.added user:admin",
      "token.revoked user:admin",
      "user.password_reset user:admin",
      "agent.added user:admin",
      "user.revoked user:admin",
      "agent.revoked user:admin",
      "policy.applied cli",
      "gate.paused user:admin",
    ]);
    expect((await verify()).ok).toBe(true);
  });
});
